// Holds a call's context against the declarations, and fills the pins that read it. A part, for projects that declare any.

import { checkArguments } from "../arguments/check.js";
import { CONTEXT_PREFIX, type Problem } from "../arguments/problems.js";
import type { SchemaValidator } from "../arguments/schema-validator.js";
import type { Offer } from "../catalog/offer.js";
import type { ContextGate, Host } from "../context/host.js";
import { addContext, NO_CONTEXT } from "../context/values.js";
import type { Arguments, ContextValues, JsonSchema, ParametersSchema } from "../core/api.js";
import { ToolFailure } from "../core/failure.js";
import { withPlainNumbers } from "../core/json/exact-numbers.js";
import { type Fields, getOwn, isRecord, setOwn } from "../core/json/value.js";
import { suggest } from "../core/names.js";
import { contextUseOf } from "../plan/context-use.js";
import type { ContextDeclaration } from "../plan/project.js";
import { renderValue } from "../templates/value-tree.js";
import { ContextCredentials } from "./context-credentials.js";
import { checkContextInAddress } from "./context-in-address.js";

const NOT_THE_MODELS = "Only the program can set it, with the option context or --context.";

const refusal = (tool: string, cause: string, advice = NOT_THE_MODELS) =>
  new ToolFailure("unavailable", `${tool} is not available. ${cause} ${advice}`);

const quoted = (names: readonly string[]) => names.map((name) => `"${name}"`).join(" and ");

/** An argument's slips are repaired. A program's are not, as "042" and 42 may be two users. */
function wasRepaired(given: unknown, checked: unknown): boolean {
  if (typeof checked === "bigint") return given !== String(checked);
  if (typeof given !== "object" || given === null) return given !== checked;
  if (typeof checked !== "object" || checked === null || Array.isArray(given) !== Array.isArray(checked)) return true;
  return Object.entries(given).some(([key, field]) => wasRepaired(field, getOwn(checked as Fields, key)));
}

/** It names the rule only, as its values, and the one that broke it, are not for the model. */
function ruleBroken({ type }: JsonSchema, problem: Problem | undefined): string {
  if (problem?.keyword && problem.keyword !== "type") return `: it breaks the rule "${problem.keyword}"`;
  return type && (problem?.path.length ?? 1) === 1 ? ` (type ${[type].flat().join(" or ")})` : "";
}

export function openContextGate(host: Host): ContextGate {
  const declared = host.catalog.layout.context as Record<string, ContextDeclaration>;
  const properties = Object.fromEntries(Object.entries(declared).map(([name, { schema }]) => [name, schema]));
  const schema: ParametersSchema = { type: "object", properties, additionalProperties: false };
  const defaults = addContext(
    NO_CONTEXT,
    Object.fromEntries(Object.entries(properties).map(([name, property]) => [name, property.default])),
  );

  function whoSets(names: readonly string[]): string {
    const claims = names.flatMap((name) => declared[name]?.claim ?? []);
    if (claims.length === 0) return NOT_THE_MODELS;
    const needed = `the claim${claims.length > 1 ? "s" : ""} ${quoted(claims)}`;
    return `In a protected server, the caller's token must have ${needed}. Other values come from the option context or --context.`;
  }

  function checkValues(tool: string, given: ContextValues, validator: SchemaValidator): ContextValues {
    const { args, problems, hasBigints } = checkArguments(given, schema, validator);
    for (const name of Object.keys(given)) {
      const property = getOwn(properties, name);
      if (!property) {
        const advice = suggest(name, Object.keys(declared), "names");
        throw refusal(tool, `The context has "${name}", which toolsets.yaml does not declare. ${advice}`);
      }
      const isDigits = property.format === "int64" && given[name] === String(args[name]);
      const problem = problems.find(({ path }) => path[0] === name);
      const isRepaired = !isDigits && wasRepaired(given[name], args[name]);
      if (problem || isRepaired) {
        const rule = ruleBroken(property, isRepaired && typeof given[name] !== typeof args[name] ? undefined : problem);
        throw refusal(tool, `The context's "${name}" does not fit its declaration${rule}.`, whoSets([name]));
      }
    }
    for (const value of Object.values(args)) if (typeof value === "object") deepFreeze(value);
    if (hasBigints) plainForms.set(args, deepFreeze(withPlainNumbers(args)));
    return Object.freeze(args);
  }

  const credentials = new ContextCredentials(declared);
  const plainForms = new WeakMap<ContextValues, ContextValues>();
  const checkedForms = new WeakMap<ContextValues, ContextValues>();

  return {
    schema,
    withDefaults: (given) => (defaults === NO_CONTEXT ? given : Object.freeze({ ...defaults, ...given })),
    plain: (context) => plainForms.get(context) ?? context,
    admit({ tool, needsContext = [] }, given, validator, isShared) {
      const context = (isShared && checkedForms.get(given)) || checkValues(tool.name, given, validator);
      if (isShared) checkedForms.set(given, context);
      const missing = needsContext.filter((name) => !Object.hasOwn(context, name));
      if (missing.length === 0) return context;
      throw refusal(tool.name, `The call's context lacks ${quoted(missing)}.`, whoSets(missing));
    },
    fill(offer, context) {
      const filled = { ...offer, pins: { ...offer.pins }, config: { ...offer.config } };
      const input = { args: {}, env: {}, problems: [], context };
      for (const [key, plan] of Object.entries(offer.templates ?? {})) {
        const value = withPlainNumbers(renderValue(plan, input) ?? null);
        setOwn(Object.hasOwn(offer.pins, key) ? filled.pins : filled.config, key, value);
      }
      refuseProblems(offer, input.problems);
      return filled;
    },
    secretsIn: (context) => credentials.declaredIn(context),
    origins: new WeakMap(),
    follow({ execution, templates }, args, context, { secrets, origins: passed }) {
      for (const secret of credentials.declaredIn(context)) secrets.add(secret);
      const input = { args: {}, env: {}, problems: [], context };
      const origins = templates ? [{ plan: { map: Object.entries(templates) }, input }, ...(passed ?? [])] : passed;
      if (execution.type !== "http") return origins;
      for (const secret of credentials.amongArguments(execution, args, context)) secrets.add(secret);
      if (origins) checkContextInAddress(execution.url, { ...input, args, origins });
      return origins;
    },
    explain({ tool, needsContext = [] }, known) {
      const missing = needsContext.filter((name) => !Object.hasOwn(known, name) && !Object.hasOwn(defaults, name));
      const message = `A call of ${tool.name} must bring the context's ${missing.join(" and ")}.`;
      return missing.length > 0 ? [{ code: "needs_context", message, hint: whoSets(missing) }] : [];
    },
    needsOf({ execution, templates }, used) {
      const own = ("needsContext" in execution && execution.needsContext) || [];
      if (!templates && used.length === 0) return own;
      // A pin that fell away would leave the tool open to all that it was to be kept from.
      const pinned = contextUseOf(Object.values(templates ?? {})).unguarded;
      return [...new Set([...own, ...pinned, ...used.flatMap((other) => other.needsContext ?? [])])];
    },
    refuseProblems,
  };
}

function deepFreeze<Value>(value: Value): Value {
  if (Array.isArray(value) || isRecord(value))
    for (const field of Object.values(Object.freeze(value))) deepFreeze(field);
  return value;
}

/** What is wrong with the context is nothing that the model could correct, and a problem's text may quote the value. */
function refuseProblems(
  { tool, templates }: Pick<Offer, "tool" | "templates">,
  problems: readonly Problem[],
  given: Arguments = {},
): void {
  // To give a pinned argument is one problem, and that is the caller's own.
  const restated = new Set(Object.keys(given));
  for (const { path } of problems) {
    const first = String(path[0]);
    if (first.startsWith(CONTEXT_PREFIX))
      throw refusal(
        tool.name,
        `The context's "${first.slice(CONTEXT_PREFIX.length)}" is absent, or cannot stand where this tool puts it.`,
      );
    const template = getOwn(templates, first);
    if (template && !restated.delete(first))
      throw refusal(
        tool.name,
        `The context's "${[...contextUseOf(template).names].join('" or "')}" does not fit a parameter that is pinned to it.`,
      );
  }
}
