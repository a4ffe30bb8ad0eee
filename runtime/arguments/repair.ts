import type { Arguments, JsonSchema } from "../core/api.js";
import { SpelledNumber } from "../core/json/exact-numbers.js";
import { asJsonWouldSee, type Fields, setOwn } from "../core/json/value.js";
import { LIMITS } from "../core/limits.js";
import { listNames, nearMisses } from "../core/names.js";
import { convert, fitsType } from "./conversion.js";
import { TOO_DEEP } from "./parse.js";
import { MOST_FAULTS, type Problem, sizeRule } from "./problems.js";
import { settleNumber, wasRounded } from "./scalar-repair.js";
import { ANYTHING } from "./schema-shape.js";
import type { Shape } from "./shape.js";
import { BranchChooser } from "./union-branch.js";

/** Beyond this many, unknown keys are only counted, and none is compared with every parameter. */
const MOST_UNKNOWN_NAMED = 20;

/** How much there is to validate. */
export interface Extent {
  values: number;
  /** With `longestString`, bounds how long patterns can take to match. */
  strings: number;
  longestString: number;
  hasBigints: boolean;
}

export interface Repaired extends Extent {
  /** A copy, in which an integer beyond 2^53 is a bigint. */
  args: Arguments;
  problems: Problem[];
  hasUnknown: boolean;
  /** The parameters in whose values a field was left out or a default filled in. */
  reshaped?: Set<string>;
}

class Repair {
  readonly result: Repaired = {
    args: {},
    problems: [],
    hasBigints: false,
    hasUnknown: false,
    values: 0,
    longestString: 0,
    strings: 0,
    reshaped: undefined,
  };
  readonly #path: (string | number)[] = [];
  /** The values so far that are sure to be refused, here or by validation. */
  #faults = 0;
  #branches?: BranchChooser;

  constructor(readonly asGiven: ReadonlySet<string> | undefined) {}

  #refuse(text: string, ...key: string[]): null {
    this.#faults++;
    this.result.problems.push({ path: [...this.#path, ...key], text });
    return null;
  }

  #at(step: string | number, given: unknown, stated: Shape): unknown {
    this.result.values++;
    if (stated.takesAsItIs(given)) return typeof given === "string" ? this.#measured(given) : given;
    this.#path.push(step);
    const value = given === "null" && stated.isFiller(given) && stated.allowsNull ? null : asJsonWouldSee(given);
    const repaired = this.#value(value, stated.isUnion ? this.#branchFor(value, stated) : stated);
    this.#path.pop();
    return repaired;
  }

  #branchFor(value: unknown, union: Shape): Shape {
    this.#branches ??= new BranchChooser();
    const branch = this.#branches.choose(value ?? null, union);
    if (branch) return branch;
    // The value will be refused. Repair in a branch of its type keeps the error to what is really wrong.
    const nearest = union.leaves.find((leaf) => fitsType(value ?? null, leaf.types));
    if (!nearest) this.#faults++;
    return nearest ?? union.anything;
  }

  #value(given: unknown, shape: Shape): unknown {
    const { types } = shape;
    if (typeof given === "number" && !Number.isFinite(given)) return this.#refuse("must be a finite number");
    if (typeof given === "number" && wasRounded(given, types)) {
      return this.#refuse("is beyond 2^53 and has already been rounded; send its digits as a string");
    }
    const value = convert(given ?? null, types);
    if (typeof value === "bigint" || value instanceof SpelledNumber) return this.#number(value, shape);
    if (typeof value === "function" || typeof value === "symbol") return this.#refuse("is not a JSON value");
    const isScalar = typeof value !== "object" || value === null;
    if (!fitsType(value, types) || (isScalar && shape.allowed?.has(value) === false)) this.#faults++;
    if (isScalar) return typeof value === "string" ? this.#measured(value) : value;
    if (this.#path.length >= LIMITS.nesting) return this.#refuse(`is ${TOO_DEEP}`);
    return Array.isArray(value) ? this.#list(value, shape) : this.object(value as Fields, shape, shape.isClosed);
  }

  #number(spelled: bigint | SpelledNumber, shape: Shape): unknown {
    const number = settleNumber(spelled);
    if (typeof number !== "bigint") return this.#value(number, shape);
    if (!fitsType(number, shape.types)) this.#faults++;
    this.result.hasBigints = true;
    return number;
  }

  #list(given: unknown[], shape: Shape): unknown[] {
    const isTooLong = given.length > shape.mostItems;
    const mostFaults = this.#faults + MOST_FAULTS;
    const end = Math.min(given.length, shape.mostItems + MOST_FAULTS);
    const items = new Array<unknown>(end);
    let at = 0;
    for (; at < end && this.#faults <= mostFaults; at++) items[at] = this.#at(at, given[at], shape.item(at));
    if (at === given.length) {
      this.#faults += Number(isTooLong);
      return items;
    }
    const tooMany = "has too many wrong items for the rest to be checked";
    this.#refuse(isTooLong ? sizeRule("maxItems", shape.mostItems, given.length) : tooMany);
    return items.slice(0, at);
  }

  #measured(text: string): string {
    this.result.strings++;
    if (text.length > this.result.longestString) this.result.longestString = text.length;
    return text;
  }

  #noteReshaped(): void {
    if (this.#path.length === 0) return;
    this.result.reshaped ??= new Set();
    this.result.reshaped.add(this.#path[0] as string);
  }

  #refuseUnknown(keys: string[], known: string[]): void {
    const { problems } = this.result;
    const atRoot = this.#path.length === 0;
    this.result.hasUnknown ||= atRoot;
    const named = keys.slice(0, problems.length < MOST_UNKNOWN_NAMED ? MOST_UNKNOWN_NAMED : 1);
    for (const key of named) {
      const [nearest] = problems.length < MOST_UNKNOWN_NAMED ? nearMisses(key, known) : [];
      const advice = nearest === undefined ? "" : ` (did you mean ${nearest}?)`;
      const listed = advice || (key === named[0] ? ` (fields: ${listNames(known)})` : "");
      this.#refuse(atRoot ? `is not a parameter${advice}` : `is not a field${listed}`, key);
    }
    (problems.at(-1) as Problem).unlisted = keys.length - named.length;
    this.#faults += keys.length - named.length;
  }

  object(given: Fields, shape: Shape, closed: boolean, pins: Readonly<Fields> = ANYTHING): Fields {
    const repaired: Fields = {};
    const mostFaults = this.#faults + MOST_FAULTS;
    let unknown: string[] | undefined;
    let isCut = false;
    for (const key of Object.keys(given)) {
      const stated = shape.property(key);
      const isPinned = Object.hasOwn(pins, key);
      if (!stated && !isPinned && !closed && this.#faults > mostFaults) isCut = true;
      else if (given[key] === undefined) continue;
      else if (isPinned) {
        if (given[key] !== null && !stated?.isFiller(given[key]))
          this.#refuse("is fixed and cannot be set; leave it out", key);
      } else if (!stated && closed) {
        unknown ??= [];
        unknown.push(key);
      } else if (stated?.meansAbsent(given[key]) && !shape.required.includes(key)) this.#noteReshaped();
      else {
        const wanted = this.#path.length === 0 && this.asGiven?.has(key) ? shape.anything : (stated ?? shape.others);
        setOwn(repaired, this.#measured(key), this.#at(key, given[key], wanted));
      }
    }
    if (isCut) this.#refuse("has too many wrong fields for the rest to be checked");
    if (unknown) {
      const known = Object.keys(shape.properties).filter((name) => !Object.hasOwn(pins, name));
      this.#refuseUnknown(unknown, known);
    }
    this.#supply(repaired, shape, pins);
    for (const key of shape.required) if (!Object.hasOwn(repaired, key)) this.#faults++;
    return repaired;
  }

  /** Adds pins and defaults. */
  #supply(repaired: Fields, shape: Shape, pins: Readonly<Fields>): void {
    for (const key of pins === ANYTHING ? shape.defaults.keys() : Object.keys(shape.properties)) {
      const supplied = Object.hasOwn(pins, key) ? pins[key] : shape.defaults.get(key);
      const stated = shape.property(key) as Shape;
      if (supplied === undefined || Object.hasOwn(repaired, key)) continue;
      if (supplied === null && !stated.allowsNull) continue;
      this.#noteReshaped();
      setOwn(repaired, key, this.#at(key, supplied, stated));
    }
  }
}

/** Schemas of tools in code rarely say `additionalProperties: false`, but a stray argument is a mistake there too. */
function isClosedRoot(schema: JsonSchema): boolean {
  if (schema.patternProperties) return false;
  if (schema.additionalProperties !== undefined) return schema.additionalProperties === false;
  return !["allOf", "anyOf", "oneOf", "if", "$ref"].some((keyword) => keyword in schema);
}

/**
 * Makes the lossless repairs, leaves out optional values that mean "absent", and applies pins and defaults.
 * The parameters in `asGiven` are only copied.
 */
export function repairArguments(
  given: Arguments,
  root: Shape,
  pins?: Readonly<Arguments>,
  asGiven?: ReadonlySet<string>,
): Repaired {
  const repair = new Repair(asGiven);
  repair.result.args = repair.object(given, root, isClosedRoot(root.schema), pins);
  return repair.result;
}
