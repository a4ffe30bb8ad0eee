// What a tool's inputSchema demands that parameters cannot say, and so comparing parameters cannot see.
import { canonicalJson, type Fields, isRecord } from "../../runtime/core/json/value.js";
import { digest } from "../importing/names.js";
import { isReference, unlessBroken } from "../importing/references.js";
import type { SchemaMerger } from "../importing/schema/merge.js";
import { asList, asRecord } from "../importing/values.js";

export interface Rule {
  /** The names of the properties that lead to it. Empty for the arguments as a whole. */
  path: string[];
  keyword: string;
  value: unknown;
  digest: string;
}

/** These refuse no value. */
const IDLE =
  /^(?:description|title|default|examples?|deprecated|writeOnly|discriminator|definitions|\$(?:schema|id|comment|defs|anchor)|x-.*)$/;
const CARRIED_AT_TOP = /^(?:type|properties|required|additionalProperties|allOf|\$ref)$/;
const CARRIED_BELOW =
  /^(?:nullable|anyOf|multipleOf|uniqueItems|(?:min|max)(?:imum|Length|Items|Properties)|exclusiveM(?:in|ax)imum)$/;
const MOST_VISITS = 5_000;
const DEEPEST = 100;

const isScalar = (value: unknown) => typeof value !== "object" || value === null;

/** Where no value can fit two branches, `oneOf` says what `anyOf` does. */
function areApart(branches: Fields[]): boolean {
  const marks = branches.map((one) => ("const" in one ? one.const : one.type === "integer" ? "number" : one.type));
  const isAlike = branches.every((one) => "const" in one) || branches.every((one) => !("const" in one));
  return isAlike && marks.every((mark) => mark !== undefined && isScalar(mark)) && new Set(marks).size === marks.length;
}

function isCarried(keyword: string, value: unknown, isTop: boolean): boolean {
  if (CARRIED_AT_TOP.test(keyword)) return true;
  if (isTop) return false;
  if (keyword === "enum" || keyword === "const") return (keyword === "enum" ? asList(value) : [value]).every(isScalar);
  if (keyword === "items") return isRecord(value) || value === true;
  return keyword === "oneOf" ? areApart(asList(value).map(asRecord)) : CARRIED_BELOW.test(keyword);
}

/** `bare` takes the descriptions out, so that new wording is no new rule. */
export function rulesIn(root: unknown, { references }: SchemaMerger, bare: (schema: unknown) => unknown): Rule[] {
  const rules: Rule[] = [];
  const add = (path: string[], keyword: string, value: unknown) =>
    rules.push({ path, keyword, value, digest: digest(canonicalJson([path, bare({ [keyword]: value })]), 16) });
  let [visits, isCut] = [0, false];
  function visit(schema: unknown, path: string[], above: unknown[]): void {
    if (!isRecord(schema) || above.includes(schema)) return;
    isCut ||= ++visits > MOST_VISITS || above.length > DEEPEST;
    if (isCut) return;
    const inner = (part: unknown, ...steps: string[]) => visit(part, [...path, ...steps], [...above, schema]);
    for (const [keyword, value] of Object.entries(schema))
      if (!IDLE.test(keyword) && !isCarried(keyword, value, path.length === 0)) add(path, keyword, value);
    if (isReference(schema)) inner(unlessBroken(() => references.target(schema)));
    for (const part of [schema.allOf, schema.anyOf, schema.oneOf].flatMap(asList)) inner(part);
    for (const [name, part] of Object.entries(asRecord(schema.properties))) inner(part, name);
    for (const part of [schema.items, schema.additionalProperties]) inner(part, "*");
  }
  visit(root, [], []);
  if (isCut) add([], "properties", root);
  return rules;
}
