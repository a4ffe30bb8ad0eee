// JSONata converts nothing: `+` on text fails, and "7" = 7 is false without a word.
import { typesOf } from "../../../runtime/arguments/schema-shape.js";
import type { ParametersSchema } from "../../../runtime/core/api.js";
import { getOwn } from "../../../runtime/core/json/value.js";
import type { Report } from "../../diagnostics/reporter.js";
import type { Scalar } from "../../source/nodes.js";
import { PlaceWithin } from "../../source/scalar-place.js";
import type { Operation } from "./follow.js";
import { negatedAbsence, type Problem, problemInSamples } from "./sample-check.js";
import { type ScalarType, Shape } from "./shape.js";

const SCALARS: Record<string, ScalarType> = { string: "text", integer: "number", number: "number", boolean: "boolean" };
const WORDS = { number: "a number", boolean: "true or false" };
/** A longer integer is text on both sides. */
const SPELLINGS = { number: /^-?\d{1,15}(?:\.\d+)?$/, boolean: /^(?:true|false)$/i };

export function argumentShapes({ properties }: ParametersSchema): [string, Shape][] {
  return Object.entries(properties).map(([name, schema]) => {
    const [only = "", other] = typesOf(schema);
    const type = other === undefined ? getOwn(SCALARS, only) : undefined;
    return [name, type ? Shape.typed(type) : Shape.UNKNOWN];
  });
}

const spells = ({ samples }: Shape, type: "number" | "boolean") =>
  samples.every((sample) => SPELLINGS[type].test(String(sample)));

function problemWith({ node, sides }: Operation): Problem | undefined {
  const operator = String(node.value);
  const texts = sides.filter(({ type }) => type === "text");
  const [text] = texts;
  if (!text) return undefined;
  const convert = "For a number that is held as text, write $number(value).";
  if (operator === "+")
    return ['"+" adds numbers, and fails on text.', `Join text with &, as in a & " " & b. ${convert}`];
  if (/^[-*/%]$/.test(operator)) return [`"${operator}" takes numbers, and fails on text.`, convert];
  const type = sides.find((side) => side !== text)?.type;
  if (type !== "number" && type !== "boolean") return undefined;
  if (/^[<>]/.test(operator) && type === "number") return [`"${operator}" fails between text and a number.`, convert];
  if (!/^!?=$/.test(operator) || !spells(text, type)) return undefined;
  return [
    `This compares text with ${WORDS[type]}, and the two are never equal.`,
    type === "number"
      ? "Give both sides one type: $number(value) reads text as a number, and $string(value) does the reverse."
      : 'Give both sides one type: "true" in quotes is text, and true without them is not.',
  ];
}

export function checkOperations(scalar: Scalar, operations: readonly Operation[], report: Report): void {
  for (const operation of operations) {
    // A condition may have asked for the type first, and `id = 1 or id = "1"` is ready for both.
    const isGuarded =
      /\$type\b/.test(scalar.spelling) ||
      (/^!?=$/.test(String(operation.node.value)) && /\bor\b/.test(scalar.spelling));
    if (isGuarded && (operation.need === "branch" || operation.need === "optional")) continue;
    const { position = 0, value } = operation.node;
    const [code, problem] =
      value === "$not"
        ? (["path_matches_nothing", negatedAbsence(operation, scalar.spelling)] as const)
        : (["type_mismatch", problemWith(operation) ?? problemInSamples(operation)] as const);
    if (problem) report(code, new PlaceWithin(scalar, position - String(value).length, position), ...problem);
  }
}
