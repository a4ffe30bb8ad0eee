// Loaded on first use: this is the only part of the runtime that needs Ajv.
import { createContext, Script } from "node:vm";
import { Ajv2020, type ErrorObject, type ValidateFunction } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import type { JsonSchema } from "../core/api.js";
import { withRoundedNumbers } from "../core/json/exact-numbers.js";
import { canonicalJson } from "../core/json/value.js";
import { boundErrors } from "./error-bounds.js";
import { compilePattern, mayBeSlow, type PatternCost, patternCosts } from "./pattern-cost.js";
import type { Problem } from "./problems.js";
import { Shape } from "./shape.js";
import { describeViolations, locate } from "./violations.js";

const WATCHDOG_MS = 500;
/** The branches of a recursive union can each check the same value again, which doubles the work at every level. */
const MOST_REFERENCES = 1_000_000;
const REFERENCES_FOR_A_VALUE = 20;
const MOST_ERRORS = 100_000;

class TooComplex extends Error {}

function areUnique(items: readonly unknown[]): boolean {
  const [scalars, containers] = [new Set<unknown>(), new Set<string>()];
  return items.every((item, at) => {
    if (typeof item === "object" && item !== null) containers.add(canonicalJson(item));
    else scalars.add(item);
    return scalars.size + containers.size > at;
  });
}

/** Checks values against one schema, in time that grows no faster than their size. */
export class SchemaValidator {
  readonly #validate: ValidateFunction;
  readonly #costs: PatternCost[];
  readonly #ajv: Ajv2020;
  readonly #textRules = new Map<string, ValidateFunction>();
  readonly #shapes = new WeakMap<JsonSchema, Shape>();
  #referencesLeft = 0;
  #watchdog?: { script: Script; context: { run?: () => unknown } };
  /** The value before its big integers were rounded, which can make neighbouring ids look the same. */
  #exact?: unknown;
  #matching?: { pattern: string; text: string };

  /** Throws if the schema is not valid. */
  constructor(schema: JsonSchema) {
    const regExp = (pattern: string) => {
      const compiled = compilePattern(pattern);
      const test = (text: string) => {
        this.#matching = { pattern, text };
        return compiled.test(text);
      };
      return { test, toString: () => pattern };
    };
    // One instance a schema: a shared one keeps every schema that it has compiled alive.
    const ajv = new Ajv2020({
      allErrors: true,
      verbose: true,
      ownProperties: true,
      strict: false,
      meta: false,
      validateSchema: false,
      logger: false,
      // Without it 0.07 is no multiple of 0.01.
      multipleOfPrecision: 9,
      code: { regExp: Object.assign(regExp, { code: "regExp" }) },
    });
    formats.default(ajv, { keywords: false });
    // Ajv compares every pair of items.
    ajv.removeKeyword("uniqueItems").addKeyword({
      keyword: "uniqueItems",
      type: "array",
      validate: (unique: boolean, items: unknown[], _schema: unknown, place?: { instancePath: string }) => {
        const exact = this.#exact && place ? (locate(place.instancePath, this.#exact).value as unknown[]) : items;
        return !unique || areUnique(exact);
      },
    });
    boundErrors(ajv, (errors) => {
      if (--this.#referencesLeft < 0 || errors > MOST_ERRORS) throw new TooComplex();
    });
    this.#ajv = ajv;
    this.#validate = ajv.compile(schema);
    this.#costs = patternCosts(schema);
  }

  /** A schema as repair reads it. */
  shapeOf(schema: JsonSchema): Shape {
    let shape = this.#shapes.get(schema);
    if (!shape) {
      shape = Shape.of(schema, (part, text) => this.#matches(part, text));
      this.#shapes.set(schema, shape);
    }
    return shape;
  }

  #matches({ pattern, format }: JsonSchema, text: string): boolean {
    if (pattern === undefined && format === undefined) return true;
    const rule = JSON.stringify({ pattern, format });
    if (!this.#textRules.has(rule)) this.#textRules.set(rule, this.#ajv.compile(JSON.parse(rule)));
    return this.#textRules.get(rule)?.(text) === true;
  }

  problemsWith(given: unknown, longestString: number, strings: number, hasBigints = false, values = 0): Problem[] {
    this.#referencesLeft = MOST_REFERENCES + values * REFERENCES_FOR_A_VALUE;
    this.#matching = undefined;
    const value = hasBigints ? withRoundedNumbers(given) : given;
    this.#exact = hasBigints ? given : undefined;
    try {
      const valid = mayBeSlow(this.#costs, longestString, strings) ? this.#watched(value) : this.#validate(value);
      return valid ? [] : describeViolations(this.#validate.errors as ErrorObject[], value);
    } catch (thrown) {
      if (!(thrown instanceof TooComplex)) return [this.#tooSlow(value)];
      return [{ path: [], text: "are too complex to check against the schema; send a smaller or less nested value" }];
    } finally {
      this.#matching = undefined;
      this.#exact = undefined;
      this.#validate.errors = null;
    }
  }

  #watched(value: unknown): unknown {
    this.#watchdog ??= { script: new Script("run()"), context: createContext({}) };
    const { script, context } = this.#watchdog;
    context.run = () => this.#validate(value);
    try {
      return script.runInContext(context, { timeout: WATCHDOG_MS });
    } finally {
      context.run = undefined;
    }
  }

  #tooSlow(value: unknown): Problem {
    const { pattern, text } = this.#matching ?? {};
    const holder = Object.entries(value ?? {}).find(
      ([, field]) => field === text || canonicalJson(field).includes(JSON.stringify(text)),
    );
    const rule = pattern === undefined ? "the schema" : `the pattern ${pattern}`;
    return {
      path: holder ? [holder[0]] : [],
      text: `could not be checked against ${rule} within the limit of ${WATCHDOG_MS} ms; send a shorter or simpler value`,
    };
  }
}
