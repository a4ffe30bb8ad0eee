// Checks a value against a JSON Schema without generating code, and gives the errors that Ajv would, in its order.
// cfworker resolves references. Its own `validate` cannot be bounded: it collects every error, compares every pair of
// items and runs patterns itself.
import { dereference, type Schema } from "@cfworker/json-schema";
import type { ErrorObject } from "ajv";
import type { JsonSchema } from "../../core/api.js";
import { cloneJson, isRecord } from "../../core/json/value.js";
import { usesUnevaluated } from "../engine-contract.js";
import { typesOf } from "../schema-shape.js";
import { ARRAY_KEYWORDS } from "./array-keywords.js";
import { GENERAL_KEYWORDS } from "./general-keywords.js";
import type { Check, InterpreterHooks, Keywords, Run, Site, Subschema } from "./keyword.js";
import { OBJECT_KEYWORDS } from "./object-keywords.js";
import { NUMBER_KEYWORDS, STRING_KEYWORDS } from "./scalar-keywords.js";

const KEYWORDS_BY_TYPE: Record<string, Keywords<never>> = {
  number: NUMBER_KEYWORDS,
  string: STRING_KEYWORDS,
  array: ARRAY_KEYWORDS,
  object: OBJECT_KEYWORDS,
};
const TYPES = [...Object.keys(KEYWORDS_BY_TYPE), "integer", "boolean", "null"];

const jsonTypeOf = (value: unknown) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
/** A huge integer has been rounded to Infinity. */
const isWhole = (value: unknown) => typeof value === "number" && Math.trunc(value) === value;

function allowedTypes(schema: JsonSchema): readonly string[] {
  const types = typesOf(schema);
  if ((schema.type && types.length === 0 && !Array.isArray(schema.type)) || types.some((one) => !TYPES.includes(one))) {
    throw new Error(`type must be JSONType or JSONType[]: ${schema.type}`);
  }
  if (types.length === 0 && schema.nullable !== undefined) throw new Error('"nullable" cannot be used without "type"');
  if (types.includes("null") && schema.nullable === false) throw new Error("type: null contradicts nullable: false");
  return schema.nullable === true ? [...types, "null"] : types;
}

function failure(keyword: string, path: string, parentSchema: unknown): Site["fail"] {
  const schemaPath = `${path}/${keyword}`;
  return (data, instancePath, run, params = {}, message = undefined) => {
    run.errors.push({ keyword, instancePath, schemaPath, params, message, data, parentSchema } as ErrorObject);
  };
}

class Interpreter {
  readonly #tracksEvaluated: boolean;
  readonly #references = new Map<unknown, { check?: Subschema }>();
  #targets?: Record<string, unknown>;

  constructor(
    readonly root: JsonSchema,
    readonly hooks: InterpreterHooks,
  ) {
    this.#tracksEvaluated = usesUnevaluated(root);
  }

  subschema(schema: unknown, path: string): Subschema {
    const checks = this.#checksOf(schema, path);
    return (value, pointer, run, outer, onlyIfValid) => {
      const before = run.errors.length;
      const seen = this.#tracksEvaluated ? { keys: new Set<string>(), items: 0 } : undefined;
      for (const check of checks) {
        check(value, pointer, run, seen);
        if (run.isTrial && run.errors.length > before) break;
      }
      const isValid = run.errors.length === before;
      if (seen && outer && (isValid || !onlyIfValid)) {
        for (const key of seen.keys) outer.keys.add(key);
        outer.items = Math.max(outer.items, seen.items);
      }
      return isValid;
    };
  }

  #checksOf(schema: unknown, path: string): Check[] {
    if (schema === false) {
      const fail = failure("false schema", path, schema);
      return [(value, pointer, run) => fail(value, pointer, run, {}, "boolean schema is false")];
    }
    if (schema === null) throw new Error(`${path} must be a schema`);
    if (!isRecord(schema)) return [];
    const types = allowedTypes(schema);
    const fail = failure("type", path, schema);
    const takesIntegers = types.includes("integer");
    const checkType: Check = (value, pointer, run) => {
      if (!types.includes(jsonTypeOf(value)) && !(takesIntegers && isWhole(value))) fail(value, pointer, run);
    };
    const checks = this.#prepare(GENERAL_KEYWORDS, schema, path);
    for (const [type, keywords] of Object.entries(KEYWORDS_BY_TYPE)) {
      if (!Object.keys(keywords).some((keyword) => schema[keyword] !== undefined)) continue;
      // Ajv reports a lone type where it would have checked that type's keywords.
      if (types.length === 1 && types[0] === type) checks.push(checkType);
      for (const check of this.#prepare(keywords, schema, path)) {
        checks.push((value, pointer, run, seen) => jsonTypeOf(value) === type && check(value, pointer, run, seen));
      }
    }
    return types.length === 0 || checks.includes(checkType) ? checks : [checkType, ...checks];
  }

  #prepare(keywords: Keywords<never>, schema: JsonSchema, path: string): Check[] {
    return Object.entries(keywords).flatMap(([keyword, [takes, prepare]]) => {
      const stated = schema[keyword];
      if (stated === undefined) return [];
      if (takes && !takes.includes(jsonTypeOf(stated))) {
        throw new Error(`${keyword} value must be ${JSON.stringify(takes.split(" "))}`);
      }
      const check = prepare?.(stated as never, {
        schema,
        hooks: this.hooks,
        subschema: (part, steps) => this.subschema(part, `${path}/${steps}`),
        referenced: () => this.#referenced(schema),
        fail: failure(keyword, path, schema),
      });
      return (check as Check | undefined) ?? [];
    });
  }

  #referenced(schema: Schema): Subschema {
    this.#targets ??= dereference(this.root);
    const target = this.#targets[schema.__absolute_ref__?.replace(/#\/$/, "") ?? ""];
    if (target === undefined) throw new Error(`can't resolve reference ${schema.$ref}`);
    const known = this.#references.get(target) ?? {};
    if (!this.#references.has(target)) {
      this.#references.set(target, known);
      // Errors are grouped by this path, which Ajv starts afresh in a target that has references of its own.
      known.check = this.subschema(target, JSON.stringify(target).includes('"$ref":') ? "#" : String(schema.$ref));
    }
    return (value, pointer, run, seen) => {
      this.hooks.onReference(run.errors.length);
      return (known.check as Subschema)(value, pointer, run, seen);
    };
  }
}

/** Throws if the schema is not valid. */
export function interpret(schema: JsonSchema, hooks: InterpreterHooks): (value: unknown) => ErrorObject[] {
  // cfworker writes to the schema, which may be frozen, and to a part only once, though it may stand in two places.
  const root = cloneJson(schema);
  const check = new Interpreter(root, hooks).subschema(root, "#");
  return (value) => {
    const run: Run = { errors: [], isTrial: false };
    check(value, "", run);
    return run.errors;
  };
}
