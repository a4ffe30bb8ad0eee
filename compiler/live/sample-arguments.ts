// Arguments that between them bring out each form of a query. Real arguments keep conditions that exclude each other apart.
import {
  allowedValues,
  asSchema,
  branchesOf,
  isRequired,
  propertiesOf,
  typesOf,
} from "../../runtime/arguments/schema-shape.js";
import type { Arguments, JsonSchema } from "../../runtime/core/api.js";
import { isRecord } from "../../runtime/core/json/value.js";
import type { Operand, Template } from "../../runtime/plan/project.js";

const MOST_COMBINATIONS = 256;
const DEEPEST = 4;

/** The parameters on which the text depends, and the values that conditions compare with. */
interface Switches {
  names: Set<string>;
  literals: Set<unknown>;
}

function note(operand: Operand, switches: Switches): void {
  if ("arg" in operand) switches.names.add(operand.arg[0] ?? "");
  else if ("literal" in operand) switches.literals.add(operand.literal);
  else if ("helper" in operand) for (const inner of operand.operands) note(inner, switches);
}

function findSwitches(template: Template, switches: Switches): void {
  for (const part of template) {
    if (typeof part === "string" || "env" in part) continue;
    if ("put" in part) {
      if (!part.bound || part.bound.isList) note(part.put, switches);
      continue;
    }
    note("if" in part ? part.if : part.each, switches);
    findSwitches([...(part.do ?? []), ...(part.else ?? [])], switches);
  }
}

/** Every combination if there are few. Otherwise each value once among the others' first, and once among their last. */
function combine(choices: [string, unknown[]][]): Arguments[] {
  const count = choices.reduce((product, [, values]) => product * values.length, 1);
  if (count <= MOST_COMBINATIONS)
    return choices.reduce<Arguments[]>(
      (earlier, [name, values]) => values.flatMap((value) => earlier.map((args) => ({ ...args, [name]: value }))),
      [{}],
    );
  return [0, -1].flatMap((end) => {
    const base = Object.fromEntries(choices.map(([name, values]) => [name, values.at(end)]));
    return choices.flatMap(([name, values]) => values.map((value) => ({ ...base, [name]: value })));
  });
}

function choicesOf(object: JsonSchema, literals: unknown[], depth: number): [string, unknown[]][] {
  return Object.entries(propertiesOf(object)).map(([name, schema]) => {
    const values = valuesOf(schema, literals, depth + 1);
    return [name, isRequired(object, name) || "default" in schema ? values : [...values, undefined]];
  });
}

function listsOf(schema: JsonSchema, literals: unknown[], depth: number): unknown[][] {
  const item = asSchema(schema.items);
  const items = valuesOf(item, literals, depth + 1);
  // Two items show the text between them, but a name must not come twice.
  const pair = items.length > 1 || !(allowedValues(item) || isRecord(items[0])) ? [[items[0], items.at(-1)]] : [];
  return [...items.map((one) => [one]), ...pair, ...(schema.minItems ? [] : [[]])];
}

function valuesOf(schema: JsonSchema, literals: unknown[], depth: number): unknown[] {
  const listed = allowedValues(schema) ?? branchesOf(schema)?.flatMap((branch) => valuesOf(branch, literals, depth));
  if (listed) return listed;
  const type = depth > DEEPEST ? "string" : typesOf(schema).find((name) => name !== "null");
  const compared = (kind: string) => literals.filter((literal) => typeof literal === kind);
  if (type === "null" || (type === undefined && typesOf(schema).length > 0)) return [null];
  if (type === "boolean") return [true, false];
  if (type === "integer" || type === "number") return [type === "integer" ? 1 : 1.5, ...compared("number")];
  if (type === "array") return listsOf(schema, literals, depth);
  return type === "object" ? combine(choicesOf(schema, literals, depth)) : ["a", ...compared("string")];
}

/** Each has only the parameters on which the text depends: the others are bound, with any value or none. */
export function sampleArguments(parameters: JsonSchema, templates: readonly Template[]): Arguments[] {
  const switches: Switches = { names: new Set(), literals: new Set() };
  for (const template of templates) findSwitches(template, switches);
  return combine(choicesOf(parameters, [...switches.literals], 0).filter(([name]) => switches.names.has(name)));
}
