// A listed tool as a definition.
import { compact, type Fields, isRecord } from "../../runtime/core/json/value.js";
import { TOOL_NAME } from "../../runtime/core/names.js";
import { REDACTED } from "../../runtime/result/redaction.js";
import { Unsupported } from "../importing/errors.js";
import { claim, isReserved, parameterName } from "../importing/names.js";
import { Lines, printYaml } from "../importing/print-yaml.js";
import { shortened, visibleLines, withoutVariables } from "../importing/prose.js";
import { withinBudget } from "../importing/schema/budget.js";
import type { SchemaConverter } from "../importing/schema/convert.js";
import { intersect, type Merged, type SchemaMerger, typesOf } from "../importing/schema/merge.js";
import { withAcceptedNames, withLostName } from "../importing/schema/property-names.js";
import { asRecord, asText, unlessBlank } from "../importing/values.js";
import { hintsOf, isTaskOnly, type ListedTool } from "./listed-tool.js";

const LONGEST_DESCRIPTION = 8_000;
const LONGEST_NAME = 256;
const MOST_FORMS = 200;
/** As a key of `args`, the compiler would take it for more than a name. */
const SPECIAL_KEY = /\{\{|\$\{|^\$(?:file|exp|expression|exprs?)$|^<<$/i;

export interface Argument {
  /** The parameter that gives it. */
  name: string;
  /** What stands for it in `args`. */
  value: string | { $expr: string };
}

export interface Inputs {
  parameters: Fields;
  /** By the server's names. */
  args: Map<string, Argument>;
  /** The server takes names that it does not list. */
  isOpen: boolean;
  /** Some of the schema was too deep or too long to be carried over. */
  isCut: boolean;
  notes: Set<string>;
}

/** Parameters are one list, so a choice between sets of arguments becomes all of them. */
function flattened(level: Merged, schemas: SchemaMerger, seen = { forms: 0 }): Merged {
  return level.unions.reduce<Merged>(
    (whole, { branches }) => {
      seen.forms += branches.length;
      if (seen.forms > MOST_FORMS) throw new Unsupported(`its arguments have over ${MOST_FORMS} forms`);
      const forms = branches.map((branch) => flattened(schemas.merge(branch), schemas, seen));
      const names = new Set(forms.flatMap(({ properties }) => [...properties.keys()]));
      const choiceOf = (name: string) => ({ anyOf: forms.flatMap(({ properties }) => properties.get(name) ?? []) });
      return intersect(whole, {
        ...schemas.merge(true),
        properties: new Map([...names].map((name) => [name, choiceOf(name)])),
        required: forms[0]?.required.filter((name) => forms.every(({ required }) => required.includes(name))) ?? [],
      });
    },
    { ...level, unions: [] },
  );
}

function draftInputs(level: Merged, converter: SchemaConverter): Inputs {
  const isOpen = Boolean(level.others) || (level.properties.size === 0 && level.keywords.properties === undefined);
  const inputs: Inputs = { parameters: {}, args: new Map(), isOpen, isCut: false, notes: new Set() };
  // A server's descriptions speak of its own names, so those are kept where they can be.
  const isKept = (wire: string) => TOOL_NAME.test(wire) && !isReserved(wire);
  const undescribed = level.required.filter((wire) => !level.properties.has(wire));
  const stated = [...level.properties, ...undescribed.map((wire) => [wire, level.others ?? true] as const)];
  const taken = new Set(stated.map(([wire]) => wire).filter(isKept));
  for (const [wire, schema] of stated.filter(([, one]) => one !== false)) {
    const required = level.required.includes(wire);
    if (SPECIAL_KEY.test(wire)) {
      const problem = `the argument "${shortened(wire, 60)}" has a name that cannot be sent`;
      if (required) throw new Unsupported(problem);
      inputs.notes.add(`${problem}, and is left out`);
      continue;
    }
    const name = isKept(wire) ? wire : claim(taken, parameterName(wire));
    const { parameter, restore } = withAcceptedNames(converter.parameter(schema, { required, asJson: true }), name);
    inputs.parameters[name] = withLostName(wire, parameter);
    inputs.args.set(wire, { name, value: restore ? { $expr: restore } : `{{${name}}}` });
  }
  return { ...inputs, isCut: converter.cuts.has("depth") || converter.cuts.has("enum") };
}

export function inputsOf({ fields, input: schemas }: ListedTool): Inputs {
  const stated = schemas.merge(fields.inputSchema);
  if (!isRecord(fields.inputSchema ?? {}) || typesOf(stated)?.includes("object") === false)
    throw new Unsupported("its inputSchema does not describe an object");
  const level = flattened(stated, schemas);
  const inputs = withinBudget(schemas, (converter) => draftInputs(level, converter), "for a model");
  if (stated.unions.length > 0) inputs.notes.add("which of its arguments go together is left to the server");
  if (level.others && inputs.args.size === 0)
    inputs.notes.add("it takes arguments of any name; add those that you need");
  return inputs;
}

/** A Python server's docstring keeps the indentation of its source, which its first line shows. */
function dedented(text: string, stated: string): string {
  const indent = /^\r?\n( {1,16})/.exec(stated)?.[1] ?? "";
  return text.replaceAll(`\n${indent}`, "\n");
}

function descriptionOf({ name, fields }: ListedTool, notes: Set<string>): string | Lines {
  const read = (value: unknown) =>
    dedented(visibleLines(asText(value).slice(0, 2 * LONGEST_DESCRIPTION)), asText(value));
  const stated = read(fields.description);
  if (stated === "") notes.add("the server gives no description. Write one, if you use the tool");
  if (stated.length > LONGEST_DESCRIPTION) notes.add("its description is cut short");
  const whole = stated || read(fields.title) || read(asRecord(fields.annotations).title) || read(name) || "A tool.";
  const text = withoutVariables(shortened(whole, LONGEST_DESCRIPTION));
  return text.includes("\n") ? new Lines(text) : text;
}

export function toolOf(tool: ListedTool, name: string): { text: string; notes: string[]; argumentNames: string[] } {
  if (tool.name.trim() === "") throw new Unsupported("it has no name");
  if (tool.name.length > LONGEST_NAME) throw new Unsupported(`its name is over ${LONGEST_NAME} characters long`);
  const { parameters, args, notes } = inputsOf(tool);
  if ([tool.name, ...args.keys()].some((wire) => wire.includes(REDACTED)))
    throw new Unsupported("a name in it holds the value of a credential. Use another credential");
  if (JSON.stringify(tool.fields).includes(REDACTED))
    notes.add(`the value of a credential in its text became ${REDACTED}`);
  const { readOnly, destructive, told } = hintsOf(tool);
  const description = descriptionOf(tool, notes);
  if (isTaskOnly(tool))
    notes.add("the server runs it only as a task, which a call cannot ask for, so every call will fail");
  if (tool.fields.outputSchema && !tool.result) notes.add("its outputSchema gives no type, so the result has none");
  const isMapped = [...args].some(([wire, { value }]) => value !== `{{${wire}}}`);
  const definition = compact({
    name,
    description,
    read_only: readOnly,
    destructive: readOnly ? undefined : destructive,
    parameters: unlessBlank(parameters),
    execution: compact({
      type: "mcp",
      tool: tool.name,
      args: isMapped ? Object.fromEntries([...args].map(([wire, { value }]) => [wire, value])) : undefined,
    }),
    output: tool.result && { schema: tool.result },
  });
  const comments = [`The server's hints, for you to review: ${told}.`, ...[...notes].map((note) => `Note: ${note}.`)];
  return { text: printYaml(definition, comments), notes: [...notes], argumentNames: [...args.keys()] };
}
