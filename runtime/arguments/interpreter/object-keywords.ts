import { type Fields, getOwn } from "../../core/json/value.js";
import { compilePattern } from "../pattern-cost.js";
import { MOST_FAULTS } from "../problems.js";
import { asSchema } from "../schema-shape.js";
import { type Check, type Keyword, type Keywords, type Run, type Site, sizeLimits } from "./keyword.js";

const has = (fields: Fields, key: string) => getOwn(fields, key) !== undefined;
const stepTo = (key: string) => `/${/[~/]/.test(key) ? key.replaceAll("~", "~0").replaceAll("/", "~1") : key}`;
const matcherOf = (pattern: string, site: Site) => site.hooks.matcher(compilePattern(pattern), pattern);
/** Ajv passes over this name in a schema, and a tool must take the same arguments on every platform. */
const entriesOf = (parts: unknown) => Object.entries(asSchema(parts)).filter(([key]) => key !== "__proto__");

function eachKey(fields: Fields, run: Run, visit: (key: string) => void): void {
  const most = run.errors.length + (run.isTrial ? 0 : MOST_FAULTS);
  for (const key of Object.keys(fields)) {
    if (run.errors.length > most) return;
    visit(key);
  }
}

function additionalProperties(part: unknown, site: Site): Check<Fields> {
  const names = new Set(entriesOf(site.schema.properties).map(([name]) => name));
  const patterns = entriesOf(site.schema.patternProperties).map(([pattern]) => matcherOf(pattern, site));
  const each = site.subschema(part, "additionalProperties");
  return (fields, pointer, run, seen) => {
    if (seen) for (const key of Object.keys(fields)) seen.keys.add(key);
    eachKey(fields, run, (key) => {
      if (names.has(key) || patterns.some((matches) => matches(key))) return;
      if (part === false) site.fail(fields, pointer, run, { additionalProperty: key });
      else each(fields[key], pointer + stepTo(key), run);
    });
  };
}

function unevaluatedProperties(part: unknown, site: Site): Check<Fields> {
  const each = site.subschema(part, "unevaluatedProperties");
  return (fields, pointer, run, seen) => {
    eachKey(fields, run, (key) => {
      if (seen?.keys.has(key)) return;
      if (part === false) site.fail(fields, pointer, run, {}, "must NOT have unevaluated properties");
      else each(fields[key], pointer + stepTo(key), run);
    });
    for (const key of Object.keys(fields)) seen?.keys.add(key);
  };
}

function properties(parts: Fields, site: Site): Check<Fields> {
  const stated = entriesOf(parts).map(([key, part]) => {
    const step = stepTo(key);
    return { key, step, check: site.subschema(part, `properties${step}`) };
  });
  return (fields, pointer, run, seen) => {
    if (seen) for (const { key } of stated) seen.keys.add(key);
    for (const { key, step, check } of stated) {
      if (has(fields, key) && !check(fields[key], pointer + step, run) && run.isTrial) return;
    }
  };
}

function patternProperties(parts: Fields, site: Site): Check<Fields> {
  const stated = entriesOf(parts).map(([pattern, part]) => ({
    matches: matcherOf(pattern, site),
    check: site.subschema(part, `patternProperties${stepTo(pattern)}`),
  }));
  return (fields, pointer, run, seen) => {
    const most = run.errors.length + MOST_FAULTS;
    for (const { matches, check } of stated) {
      eachKey(fields, run, (key) => {
        if (run.errors.length > most || !matches(key)) return;
        seen?.keys.add(key);
        check(fields[key], pointer + stepTo(key), run);
      });
    }
  };
}

function propertyNames(part: unknown, site: Site): Check<Fields> {
  const name = site.subschema(part, "propertyNames");
  return (fields, pointer, run) =>
    eachKey(fields, run, (key) => {
      if (!name(key, pointer, run)) site.fail(fields, pointer, run, {}, "property name must be valid");
    });
}

function needing(key: string, others: string[], site: Site): Check<Fields> {
  const noun = others.length === 1 ? "property" : "properties";
  const message = `must have ${noun} ${others.join(", ")} when property ${key} is present`;
  return (fields, pointer, run) => {
    for (const other of others) if (!has(fields, other)) site.fail(fields, pointer, run, {}, message);
  };
}

/** What a key brings with it: other keys, or a schema. */
function dependents(keyword: string): Keyword<Fields> {
  const prepare = (parts: Fields, site: Site): Check<Fields> => {
    const all = Object.entries(parts);
    const lists = all.flatMap(([key, part]) => (Array.isArray(part) ? { key, check: needing(key, part, site) } : []));
    const schemas = all.flatMap(([key, part]) =>
      Array.isArray(part) ? [] : { key, check: site.subschema(part, keyword + stepTo(key)) },
    );
    return (fields, pointer, run, seen) => {
      for (const { key, check } of lists) if (has(fields, key)) check(fields, pointer, run);
      for (const { key, check } of schemas) if (has(fields, key)) check(fields, pointer, run, seen, true);
    };
  };
  return ["object", prepare];
}

export const OBJECT_KEYWORDS: Keywords<Fields> = {
  ...sizeLimits("Properties", (fields: Fields) => Object.keys(fields).length),
  required: [
    "array",
    (keys: string[], site) => (fields, pointer, run) => {
      for (const key of keys) if (!has(fields, key)) site.fail(fields, pointer, run, { missingProperty: key });
    },
  ],
  propertyNames: ["object boolean", propertyNames],
  additionalProperties: ["object boolean", additionalProperties],
  dependencies: dependents("dependencies"),
  properties: ["object", properties],
  patternProperties: ["object", patternProperties],
  dependentRequired: dependents("dependentRequired"),
  dependentSchemas: dependents("dependentSchemas"),
  unevaluatedProperties: ["object boolean", unevaluatedProperties],
};
