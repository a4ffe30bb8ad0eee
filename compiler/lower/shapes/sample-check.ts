// Operations that JSONata carries out without a word, though the samples show that another was meant.
import { getOwn } from "../../../runtime/core/json/value.js";
import type { Ast } from "../checks/jsonata-names.js";
import type { Operation, Read } from "./follow.js";
import { asStep } from "./path-check.js";
import type { Shape } from "./shape.js";

export type Problem = [message: string, hint: string];

/** A leading zero marks a code, which is rightly ordered as text. */
const QUANTITY = /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/;

/** The field in each sample that could have it, with lists left whole. */
const valuesOf = ({ within, name }: Read): unknown[] =>
  within.isOpen ? [] : within.records.map((record) => getOwn(record, name));

const presentIn = (read: Read) => valuesOf(read).filter((value) => value !== undefined && value !== null);

function listAgainstValue({ node, sides, ends = [] }: Operation): Problem | undefined {
  const message = "This compares a list with a single value, and the two are never equal.";
  const advised = (test: string) => (node.value === "=" ? test : `$not(${test})`);
  for (const [side, read] of ends.entries()) {
    const values = read ? presentIn(read) : [];
    if (!read || values.length === 0) continue;
    const other = (side === 0 ? node.rhs : node.lhs) as Ast;
    const isArgument = other.steps?.[0]?.value === "args" && /^(?:text|number)$/.test(sides[1 - side]?.type ?? "");
    if ((isArgument || other.type === "string" || other.type === "number") && values.every(Array.isArray)) {
      const value = isArgument ? `$args.${other.steps?.[1]?.value}` : JSON.stringify(other.value);
      const path = ((side === 0 ? node.lhs : node.rhs) as Ast).steps?.length === 1 ? asStep(read.name) : "list";
      return [message, `To look in the list, write ${advised(`${value} in ${path}`)}.`];
    }
    const isChoice = other.value === "[" && (other.expressions?.length ?? 0) > 1;
    if (isChoice && read.isFirst && !read.within.fields.get(read.name)?.isList)
      return [message, `For any one of the values, write ${advised(`${asStep(read.name)} in [...]`)}.`];
  }
  return undefined;
}

function joinedObject({ sides, ends = [] }: Operation): Problem | undefined {
  const side = ends.findIndex((read, index) => read && sides[index]?.type === "object");
  const [read, shape] = [ends[side], sides[side]];
  const [key] = shape?.fields.keys() ?? [];
  if (!read || key === undefined) return undefined;
  const name = asStep(read.name);
  return [
    `${name} is an object, so "&" joins its JSON text.`,
    `Name one of its fields, as in ${name}.${asStep(key)}. If the JSON is meant, write $string(${name}).`,
  ];
}

function orderedAsText(sides: Shape[]): Problem | undefined {
  if (sides.some(({ type, samples }) => type !== "text" || samples.length === 0)) return undefined;
  const texts = sides.flatMap(({ samples }) => samples as string[]);
  if (!texts.every((text) => QUANTITY.test(text))) return undefined;
  if (new Set(texts.map((text) => text.split(".")[0]?.length)).size < 2) return undefined;
  return [
    'These numbers are held as text, which is ordered by its characters: "100" comes before "9".',
    "Write $number(value). If the order of text is meant, write $string(value).",
  ];
}

export function problemInSamples(operation: Operation): Problem | undefined {
  const operator = String(operation.node.value);
  if (operator === "&") return joinedObject(operation);
  if (/^!?=$/.test(operator)) return listAgainstValue(operation);
  return /^(?:[<>]=?|\^|\$sort)$/.test(operator) ? orderedAsText(operation.sides) : undefined;
}

/** `$not` of nothing is nothing, which a filter takes for false. */
export function negatedAbsence({ ends: [read] = [] }: Operation, source: string): Problem | undefined {
  if (!read?.within.hasData || !valuesOf(read).includes(undefined)) return undefined;
  // The author has asked whether it is there.
  if (
    source
      .split("$exists")
      .slice(1)
      .some((after) => after.split(")")[0]?.includes(read.name))
  )
    return undefined;
  const name = asStep(read.name);
  return [
    `This drops each item that has no ${name}, and ${read.isFound ? "some items in the tests have none" : "no item in the tests has one"}.`,
    `To keep them, give the field a default: $not(${read.isFirst ? name : "path"} ?? false).`,
  ];
}
