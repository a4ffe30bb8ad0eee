import type { ErrorObject } from "ajv";
import type { JsonSchema } from "../../core/api.js";
import type { EngineHooks } from "../engine-contract.js";

export interface InterpreterHooks extends EngineHooks {
  /** Every regex is run through this. A format has no `pattern`. */
  matcher(regex: RegExp, pattern?: string): (text: string) => boolean;
}

/** The state of one check. */
export interface Run {
  errors: ErrorObject[];
  /** Only the verdict is wanted, as under `not`, so the first error settles it. */
  isTrial: boolean;
}

/** What the keywords so far have looked at in one value. It is kept only for schemas with an `unevaluated` keyword. */
export interface Evaluated {
  keys: Set<string>;
  /** How many, from the start. */
  items: number;
}

/** Adds its errors to the run. */
export type Check<Value = unknown> = (value: Value, pointer: string, run: Run, seen?: Evaluated) => void;

/** Whether the value is valid. It adds what it looked at to `seen`, and with `onlyIfValid` only then. */
export type Subschema = (value: unknown, pointer: string, run: Run, seen?: Evaluated, onlyIfValid?: boolean) => boolean;

/** One keyword in one schema. */
export interface Site {
  schema: JsonSchema;
  hooks: InterpreterHooks;
  /** `path` leads from `schema` to the part. */
  subschema(part: unknown, path: string): Subschema;
  referenced(): Subschema;
  /** Ajv's `message` is needed only where `violations.ts` has no words of its own. */
  fail(value: unknown, pointer: string, run: Run, params?: object, message?: string): void;
}

/** The JSON types that the keyword's own value may have (any, if none), and how it becomes a check. */
export type Keyword<Value> = [takes: string, prepare?: (stated: never, site: Site) => Check<Value> | undefined];

/** In the order of Ajv's errors, which is that of the sentences in a message. */
export type Keywords<Value> = Record<string, Keyword<Value>>;

export function rule<Value>(site: Site, holds: (value: Value) => boolean, params?: object, message?: string) {
  return (value: Value, pointer: string, run: Run) => {
    if (!holds(value)) site.fail(value, pointer, run, params, message);
  };
}

export function sizeLimits<Value>(unit: string, sizeOf: (value: Value) => number): Keywords<Value> {
  return {
    [`max${unit}`]: ["number", (limit: number, site) => rule(site, (value) => sizeOf(value) <= limit, { limit })],
    [`min${unit}`]: ["number", (limit: number, site) => rule(site, (value) => sizeOf(value) >= limit, { limit })],
  };
}

/** The verdict alone, with no error left behind. */
export function passes(subschema: Subschema, value: unknown, pointer: string, seen?: Evaluated): boolean {
  return subschema(value, pointer, { errors: [], isTrial: true }, seen);
}
