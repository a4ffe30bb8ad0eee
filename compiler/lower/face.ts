// Takes what a face pins or drops out of the plan that its merged definition gave.

import { patchParameters } from "../../runtime/catalog/offer.js";
import { getOwn, type Json, setOwn } from "../../runtime/core/json/value.js";
import { suggest } from "../../runtime/core/names.js";
import type { ToolPlan, ValuePlan } from "../../runtime/plan/project.js";
import { isNull } from "../source/nodes.js";
import { valueProblem } from "./checks/value-check.js";
import { type ToolContext, unlessEmpty } from "./context/tool-context.js";
import { lowerContextPin } from "./context-pin.js";
import { typedValue, warnOfUnreadVariable } from "./literals/typed-value.js";
import type { FaceSource } from "./tool-source.js";

const removing = (names: Iterable<string>) => Object.fromEntries([...names].map((name) => [name, null]));

function lowerPins({ pins, bases: [base] }: FaceSource, { parameters, declared, report }: ToolContext) {
  let templates: Record<string, ValuePlan> | undefined;
  const args: Record<string, Json> = {};
  for (const [name, { key, value }] of pins) {
    const schema = getOwn(parameters.schema.properties, name);
    if (!schema) {
      if (!parameters.uncertain)
        report("invalid_pin", key, `${base} has no parameter "${name}".`, () =>
          suggest(name, parameters.entries.keys(), "parameters"),
        );
      continue;
    }
    const fromContext = lowerContextPin(value, declared, report);
    if (fromContext) {
      setOwn(args, name, fromContext.written);
      templates = { ...templates, [name]: fromContext.template };
      continue;
    }
    const pinned = typedValue(value, schema, report);
    const problem = valueProblem(pinned, schema, true);
    if (problem)
      report(
        "invalid_pin",
        isNull(value) ? key : value,
        `This value does not fit ${base}.${name}: ${problem}.`,
        isNull(value) ? `To leave it out, write "${name}: null" under "parameters".` : "Correct the value.",
      );
    else warnOfUnreadVariable(value, '"args"', report);
    setOwn(args, name, pinned);
  }
  return { args, templates };
}

/** A name that the base lacks is a new parameter if something reads it, and otherwise a slip. */
export function checkFaceParameters({ added, dropped, bases: [base] }: FaceSource, context: ToolContext): void {
  const { parameters, used, report } = context;
  const isNew = (name: string) => added.some(({ key }) => key.spelling === name);
  for (const { key } of added.filter(({ key }) => !used.has(key.spelling)))
    report("unknown_parameter", key, `${base} has no parameter "${key.spelling}", and nothing here uses it.`, () =>
      suggest(
        key.spelling,
        [...parameters.entries.keys()].filter((name) => !isNew(name)),
        "parameters",
      ),
    );
  for (const [name, key] of dropped) {
    if (parameters.schema.required?.includes(name))
      report(
        "invalid_value",
        key,
        `${base} needs "${name}", so it cannot be dropped.`,
        'Give it a value under "args".',
      );
  }
}

export function asFace(plan: ToolPlan, face: FaceSource, context: ToolContext): ToolPlan {
  const pins = lowerPins(face, context);
  const whole = patchParameters(plan.parameters, removing(face.dropped.keys()));
  // A patch would bring a dropped parameter back.
  const overrides = plan.overrides?.map(({ parameters, ...override }) => ({
    ...override,
    parameters:
      parameters && Object.fromEntries(Object.entries(parameters).filter(([name]) => !face.dropped.has(name))),
  }));
  return {
    ...plan,
    parameters: patchParameters(whole, removing(face.pins.keys())),
    overrides,
    bases: face.bases,
    pinned: face.pins.size > 0 ? { ...pins, parameters: whole } : undefined,
    dropped: unlessEmpty([...face.dropped.keys()]),
  };
}
