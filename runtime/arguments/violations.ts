import type { ErrorObject } from "ajv";
import { type Fields, getOwn } from "../core/json/value.js";
import { cutText } from "../result/budget.js";
import { looksLikeList } from "./list-text.js";
import { describeValue, MOST_FAULTS, type Path, type Problem, sizeRule } from "./problems.js";
import { asSchema, describeSchema, propertiesOf } from "./schema-shape.js";

const MOST_OF_ONE_RULE = 100;
const BOUNDS: Record<string, string> = { "<=": "at most", ">=": "at least", "<": "less than", ">": "more than" };
const FORMAT_EXAMPLES: Record<string, string> = {
  date: "2030-01-31",
  time: "09:30:00Z",
  "date-time": "2030-01-31T09:30:00Z",
  duration: "P1DT2H",
  uri: "https://example.com/page",
};

/** Where a JSON Pointer leads, and what is there. */
export function locate(pointer: string, root: unknown): { path: Path; value: unknown } {
  let current = root;
  const path = pointer
    .split("/")
    .slice(1)
    .map((escaped) => {
      const key = escaped.replaceAll("~1", "/").replaceAll("~0", "~");
      const step = Array.isArray(current) ? Number(key) : key;
      current = (current as Fields | undefined)?.[key];
      return step;
    });
  return { path, value: current };
}

function sizeOf(data: unknown): number {
  if (typeof data !== "string") return (Array.isArray(data) ? data : Object.keys(data as object)).length;
  let characters = 0;
  for (let at = 0; at < data.length; characters++) at += (data.codePointAt(at) as number) > 0xffff ? 2 : 1;
  return characters;
}

function ruleOf(error: ErrorObject): string {
  const { keyword, params, data } = error;
  if (/^(?:min|max)(?:Length|Items|Properties)$/.test(keyword)) return sizeRule(keyword, params.limit, sizeOf(data));
  const got = `got ${describeValue(data)}`;
  if (/^(?:type|enum|const|anyOf|oneOf)$/.test(keyword)) {
    const wanted = describeSchema(asSchema(error.parentSchema));
    const isListAsText = typeof data === "string" && wanted.includes("an array") && looksLikeList(data);
    return `must be ${wanted}, ${got}${isListAsText ? ', which is text: send a JSON array, as in ["a", "b"]' : ""}`;
  }
  if (params.comparison) return `must be ${BOUNDS[params.comparison]} ${params.limit}, ${got}`;
  if (keyword === "pattern") return `must match the pattern ${params.pattern}, ${got}`;
  if (keyword === "uniqueItems") return "must not hold the same item twice";
  if (keyword !== "format") return `${error.message}, ${got}`;
  const example = getOwn(FORMAT_EXAMPLES, params.format);
  return `must be a valid ${params.format}${example ? ` such as ${example}` : ""}, ${got}`;
}

function problemOf(error: ErrorObject, root: unknown): Problem {
  const { path } = locate(error.instancePath, root);
  const { missingProperty, additionalProperty } = error.params;
  if (additionalProperty !== undefined) return { path: [...path, additionalProperty], text: "is not a known field" };
  if (error.keyword !== "required") return { path, text: ruleOf(error) };
  const wanted = asSchema(getOwn(propertiesOf(asSchema(error.parentSchema)), missingProperty));
  const purpose = typeof wanted.description === "string" ? `: ${cutText(wanted.description.trim(), 80)}` : "";
  return { path: [...path, missingProperty], text: `is required (${describeSchema(wanted)}${purpose})` };
}

/** Ajv's errors, in words that say what to send instead. */
export function describeViolations(errors: readonly ErrorObject[], root: unknown): Problem[] {
  // The union's own error lists its branches; that the value is not each one in turn adds nothing.
  const isBranchMismatch = ({ schemaPath }: ErrorObject) =>
    /\/(?:anyOf|oneOf)\/\d+\/(?:type|enum|const)$/.test(schemaPath);
  const problems: Problem[] = [];
  const seen = new Map<string, { count: number; last?: Problem }>();
  for (const error of errors) {
    const rule = error.keyword === "required" ? error.schemaPath + error.params.missingProperty : error.schemaPath;
    const kind = seen.get(rule) ?? { count: 0 };
    seen.set(rule, kind);
    // Wording thousands of wrong items would hold up the host, for a message that shows one of them.
    if (++kind.count > MOST_OF_ONE_RULE) {
      if (kind.last) kind.last.unlisted = kind.count - MOST_OF_ONE_RULE;
    } else if (error.keyword !== "if" && !isBranchMismatch(error)) {
      kind.last = { ...problemOf(error, root), keyword: error.keyword, isPartial: errors.length > MOST_FAULTS };
      problems.push(kind.last);
    }
  }
  return problems;
}
