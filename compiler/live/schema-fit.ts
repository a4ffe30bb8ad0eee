// Whether a server takes every value that a parameter lets through. Both schemas are as the compiler lowers them.
import {
  allowedValues,
  asSchema,
  branchesOf,
  describeSchema,
  isRequired,
  propertiesOf,
  takesType,
  typesOf,
} from "../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../runtime/core/api.js";
import { getOwn, isRecord, type Json, sameJson } from "../../runtime/core/json/value.js";
import { valueProblem } from "../lower/checks/value-check.js";

export interface Misfit {
  /** Where it is in our schema. */
  trail: (string | number)[];
  /** Follows "The server". */
  clause: string;
}

/** For each type, the keywords that are lower bounds and those that are upper ones. */
const BOUNDS: Record<string, [lower: string, upper: string]> = {
  string: ["minLength", "maxLength"],
  array: ["minItems", "maxItems"],
  object: ["minProperties", "maxProperties"],
};

/** The keywords of `theirs` that refuse some number of `ours`. */
function numberLimits(ours: JsonSchema, theirs: JsonSchema, type: string): string[] {
  const isWhole = type === "integer";
  const broken = ([inclusive, exclusive]: [string, string], sign: 1 | -1) => {
    const edge = (schema: JsonSchema, keyword: string) => {
      const bound = typeof schema[keyword] === "number" ? sign * schema[keyword] : -Infinity;
      const isExclusive = keyword === exclusive;
      if (isWhole) return { at: isExclusive ? Math.floor(bound) + 1 : Math.ceil(bound), isExclusive: false };
      return { at: bound, isExclusive };
    };
    return [inclusive, exclusive].filter((keyword) => {
      const limit = edge(theirs, keyword);
      const isWithin = ({ at, isExclusive }: typeof limit) =>
        at > limit.at || (at === limit.at && (isExclusive || !limit.isExclusive));
      // Zod 4 gives every integer the range of JavaScript's, which narrows nothing that the server took before.
      if (isWhole && limit.at <= Number.MIN_SAFE_INTEGER) return false;
      return keyword in theirs && ![inclusive, exclusive].some((own) => isWithin(edge(ours, own)));
    });
  };
  const step = Number(ours.multipleOf ?? (isWhole ? 1 : Number.NaN)) / Number(theirs.multipleOf);
  return [
    ...broken(["minimum", "exclusiveMinimum"], 1),
    ...broken(["maximum", "exclusiveMaximum"], -1),
    ...("multipleOf" in theirs && !(Math.abs(step - Math.round(step)) < 1e-9) ? ["multipleOf"] : []),
  ];
}

function limitsBroken(ours: JsonSchema, theirs: JsonSchema, type: string): string[] {
  if (type === "integer" || type === "number") return numberLimits(ours, theirs, type);
  const [lower, upper] = getOwn(BOUNDS, type) ?? [];
  if (!lower || !upper) return [];
  return [
    Number(theirs[lower] ?? 0) > Number(ours[lower] ?? 0) && lower,
    Number(theirs[upper] ?? Infinity) < Number(ours[upper] ?? Infinity) && upper,
    // Of two patterns, none can tell which is the narrower.
    type === "string" && "pattern" in theirs && !("pattern" in ours) && "pattern",
    type === "string" && "format" in theirs && ours.format !== theirs.format && !("pattern" in ours) && "format",
    type === "array" && theirs.uniqueItems === true && ours.uniqueItems !== true && "uniqueItems",
  ].filter((keyword) => typeof keyword === "string");
}

const under = (steps: Misfit["trail"], found: Misfit[]) =>
  found.map(({ trail, clause }) => ({ trail: [...steps, ...trail], clause }));

function objectMisfits(ours: JsonSchema, theirs: JsonSchema, label: string): Misfit[] {
  const [own, stated] = [propertiesOf(ours), propertiesOf(theirs)];
  const lacking = Object.keys(stated)
    .filter((name) => isRequired(theirs, name) && !isRequired(ours, name) && getOwn(own, name)?.default === undefined)
    .map((name) => ({ trail: ["properties", name], clause: `requires "${label}.${name}"` }));
  const named = Object.entries(own).flatMap(([name, schema]) => {
    const other = getOwn(stated, name) ?? theirs.additionalProperties;
    if (other === false) return { trail: ["properties", name], clause: `has no "${label}.${name}"` };
    return under(["properties", name], misfits(schema, asSchema(other), `${label}.${name}`));
  });
  const others = isRecord(ours.additionalProperties)
    ? under(
        ["additionalProperties"],
        misfits(ours.additionalProperties, asSchema(theirs.additionalProperties), `${label}.*`),
      )
    : [];
  return [...lacking, ...named, ...others];
}

function misfitsOfType(ours: JsonSchema, theirs: JsonSchema, type: string | undefined, label: string): Misfit[] {
  const wants = (keyword: string) => [{ trail: [keyword], clause: `takes ${describeSchema(theirs)} for "${label}"` }];
  const branches = branchesOf(theirs);
  if (branches) {
    const alike = branches.filter((branch) => branchesOf(branch) || takesType(typesOf(branch), type ?? ""));
    const tries = alike.map((branch) => misfitsOfType(ours, branch, type, label));
    return tries.toSorted((a, b) => a.length - b.length)[0] ?? wants("type");
  }
  if (!takesType(typesOf(theirs), type ?? "")) return wants("type");
  if (type === undefined || type === "null") return [];
  if (allowedValues(theirs)) return wants("type");
  return [
    ...limitsBroken(ours, theirs, type).map((keyword) => ({
      trail: [keyword],
      clause: `limits "${label}" by ${keyword}: ${theirs[keyword]}`,
    })),
    ...(type === "array" ? under(["items"], misfits(asSchema(ours.items), asSchema(theirs.items), `${label}[]`)) : []),
    ...(type === "object" ? objectMisfits(ours, theirs, label) : []),
  ];
}

export function misfits(ours: JsonSchema, theirs: JsonSchema, label: string): Misfit[] {
  if (sameJson(ours, theirs)) return [];
  const branches = branchesOf(ours);
  if (branches) return branches.flatMap((branch, index) => under(["anyOf", index], misfits(branch, theirs, label)));
  const values = allowedValues(ours) ?? (ours.type === "boolean" ? [true, false] : undefined);
  if (values) {
    const refused = (values as Json[]).flatMap((value) => {
      const problem = valueProblem(value, theirs);
      return problem ? [{ value: JSON.stringify(value), problem }] : [];
    });
    const clause = `refuses ${refused.map(({ value }) => value).join(", ")} for "${label}": ${refused[0]?.problem}`;
    return refused.length > 0 ? [{ trail: ["enum" in ours ? "enum" : "type"], clause }] : [];
  }
  const types = typesOf(ours);
  return (types.length > 0 ? types : [undefined]).flatMap((type) => misfitsOfType(ours, theirs, type, label));
}
