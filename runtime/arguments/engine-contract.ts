// What `engine.ts` and `engine.web.ts` share.
import type { ErrorObject } from "ajv";
import type { JsonSchema } from "../core/api.js";

/** What the validator decides for its engine. */
export interface EngineHooks {
  /** Called with the count of errors before each `$ref` is followed. It may throw to end the check. */
  onReference(errors: number): void;
  /** Called before a match, so that one which takes too long can be named. A format has no `pattern`. */
  onMatch(pattern: string | undefined, text: string): void;
  areUnique(items: readonly unknown[], pointer: string): boolean;
}

export interface Engine {
  /** Ends the sentence "could not be checked against the pattern", for when `errorsIn` gives up. */
  readonly slowAdvice: string;
  /** None if the value is valid. Throws if `mayBeSlow` and its patterns prove too costly. */
  errorsIn(value: unknown, mayBeSlow: boolean): readonly ErrorObject[];
  /** A test of short texts against a small schema of its own. */
  textTest(rule: JsonSchema): (text: string) => boolean;
}

/** Throws if the schema is not valid. */
export type CreateEngine = (schema: JsonSchema, hooks: EngineHooks, allowUnboundedWork: boolean) => Engine;

/** Without it 0.07 is no multiple of 0.01. */
export const MULTIPLE_OF_DIGITS = 9;

/** Only such a schema needs a record of what each keyword has looked at, and every branch of an `anyOf` tried. */
export function usesUnevaluated(schema: JsonSchema): boolean {
  return /"unevaluated(?:Items|Properties)":/.test(JSON.stringify(schema));
}
