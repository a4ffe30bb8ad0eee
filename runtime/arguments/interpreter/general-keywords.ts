// The keywords that apply to a value of any type.
import { equals } from "../constants.js";
import { type Check, type Keyword, type Keywords, passes, rule, type Site } from "./keyword.js";

const branchesOf = (keyword: string, parts: unknown[], site: Site) =>
  parts.map((part, at) => site.subschema(part, `${keyword}/${at}`));

function among(allowed: unknown[], site: Site) {
  if (allowed.length === 0) throw new Error("enum must have non-empty array");
  const scalars = new Set(allowed);
  return rule(site, (value) =>
    typeof value === "object" ? allowed.some((one) => equals(one, value)) : scalars.has(value),
  );
}

function union(keyword: string, most: number) {
  return (parts: unknown[], site: Site) => {
    const branches = branchesOf(keyword, parts, site);
    return ((value, pointer, run, seen) => {
      const before = run.errors.length;
      let fitting = 0;
      for (const branch of branches) {
        if (branch(value, pointer, run, fitting < most ? seen : undefined, true)) fitting++;
        if (fitting > most || (fitting > 0 && keyword === "anyOf" && !seen)) break;
      }
      if (fitting > 0 && fitting <= most) run.errors.length = before;
      else site.fail(value, pointer, run);
    }) satisfies Check;
  };
}

function refuse(keyword: string): Keyword<unknown> {
  return [
    "",
    () => {
      throw new Error(`the keyword "${keyword}" is not supported; use "$id" and "$ref"`);
    },
  ];
}

export const GENERAL_KEYWORDS: Keywords<unknown> = {
  id: refuse("id"),
  $dynamicRef: refuse("$dynamicRef"),
  $recursiveRef: refuse("$recursiveRef"),
  $ref: ["string", (_, site) => site.referenced()],
  nullable: ["boolean"],
  const: ["", (only, site) => among([only], site)],
  enum: ["array", among],
  not: [
    "object boolean",
    (part, site) => {
      const unwanted = site.subschema(part, "not");
      return (value, pointer, run) => {
        if (passes(unwanted, value, pointer)) site.fail(value, pointer, run, {}, "must NOT be valid");
      };
    },
  ],
  anyOf: ["array", union("anyOf", Infinity)],
  oneOf: ["array", union("oneOf", 1)],
  allOf: [
    "array",
    (parts, site) => {
      const all = branchesOf("allOf", parts, site);
      return (value, pointer, run, seen) => {
        for (const part of all) if (!part(value, pointer, run, seen) && run.isTrial) return;
      };
    },
  ],
  if: [
    "object boolean",
    (part, site) => {
      const [ifSo, ifNot] = ["then", "else"].map((key) =>
        site.schema[key] === undefined ? undefined : site.subschema(site.schema[key], key),
      );
      if (!ifSo && !ifNot) return undefined;
      const condition = site.subschema(part, "if");
      return (value, pointer, run, seen) => {
        const clause = passes(condition, value, pointer, seen) ? ifSo : ifNot;
        if (clause && !clause(value, pointer, run, seen, true)) site.fail(value, pointer, run);
      };
    },
  ],
  // biome-ignore lint/suspicious/noThenProperty: it is the name of a keyword, and no function
  then: ["object boolean"],
  else: ["object boolean"],
};
