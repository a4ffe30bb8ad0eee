// Loaded on first use, with its engine.
import type { JsonSchema } from "../core/api.js";
import { withRoundedNumbers } from "../core/json/exact-numbers.js";
import { canonicalJson } from "../core/json/value.js";
import { createEngine } from "./engine.js";
import type { Engine, EngineHooks } from "./engine-contract.js";
import { mayBeSlow, type PatternCost, patternCosts } from "./pattern-cost.js";
import type { Problem } from "./problems.js";
import { Shape } from "./shape.js";
import { describeViolations, locate } from "./violations.js";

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
  readonly #engine: Engine;
  readonly #costs: PatternCost[];
  readonly #textRules = new Map<string, (text: string) => boolean>();
  readonly #shapes = new WeakMap<JsonSchema, Shape>();
  #referencesLeft = 0;
  /** The value before its big integers were rounded, which can make neighbouring ids look the same. */
  #exact?: unknown;
  #matching?: { pattern?: string; text: string };

  /** Throws if the schema is not valid. `allowUnboundedWork` lets a platform that cannot stop a match start any. */
  constructor(schema: JsonSchema, allowUnboundedWork = false) {
    const hooks: EngineHooks = {
      onReference: (errors) => {
        if (--this.#referencesLeft < 0 || errors > MOST_ERRORS) throw new TooComplex();
      },
      onMatch: (pattern, text) => {
        this.#matching = { pattern, text };
      },
      areUnique: (items, pointer) => areUnique(this.#exact ? (locate(pointer, this.#exact).value as unknown[]) : items),
    };
    this.#engine = createEngine(schema, hooks, allowUnboundedWork);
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
    if (!this.#textRules.has(rule)) this.#textRules.set(rule, this.#engine.textTest(JSON.parse(rule)));
    return this.#textRules.get(rule)?.(text) === true;
  }

  problemsWith(given: unknown, longestString: number, strings: number, hasBigints = false, values = 0): Problem[] {
    this.#referencesLeft = MOST_REFERENCES + values * REFERENCES_FOR_A_VALUE;
    this.#matching = undefined;
    const value = hasBigints ? withRoundedNumbers(given) : given;
    this.#exact = hasBigints ? given : undefined;
    try {
      const errors = this.#engine.errorsIn(value, mayBeSlow(this.#costs, longestString, strings));
      return errors.length === 0 ? [] : describeViolations(errors, value);
    } catch (thrown) {
      if (!(thrown instanceof TooComplex)) return [this.#tooSlow(value)];
      return [{ path: [], text: "are too complex to check against the schema; send a smaller or less nested value" }];
    } finally {
      this.#matching = undefined;
      this.#exact = undefined;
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
      text: `could not be checked against ${rule} ${this.#engine.slowAdvice}`,
    };
  }
}
