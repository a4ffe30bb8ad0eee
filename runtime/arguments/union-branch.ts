// Picks the branch of a union that guides the repair. It looks only at shapes, and validation has the last word; but it
// never rules out a branch in which the value is valid.
import { withPlainNumbers } from "../core/json/exact-numbers.js";
import { asJsonWouldSee, type Fields, getOwn } from "../core/json/value.js";
import { LIMITS } from "../core/limits.js";
import { equals, isContainer } from "./constants.js";
import { convert, fitsType, typeOf } from "./conversion.js";
import type { Shape } from "./shape.js";

/** How much repair a value may need: none, leaving out what means "absent", or also a change of type. */
type Leeway = "none" | "omit" | "convert";

/** An answer that took this many steps is kept, or a recursive schema would take exponential time. */
const WORTH_KEEPING = 32;
/** A recursive schema of lists would wrap a lone value for ever. */
const MOST_WRAPS = 4;

const isList = (shape: Shape) => shape.types.includes("array");

class Trial {
  #steps = 0;
  #kept?: Map<unknown, Map<Shape, boolean>>;

  constructor(readonly leeway: Leeway) {}

  couldBe(given: unknown, leaf: Shape, depth = 0, wraps = 0): boolean {
    this.#steps++;
    const value = this.leeway === "convert" ? convert(given, leaf.types) : given;
    if (!fitsType(value, leaf.types)) return false;
    if (!isContainer(value)) {
      return !leaf.isFiller(value) && (!leaf.allowed || leaf.allowed.has(withPlainNumbers(value)));
    }
    if (depth > LIMITS.nesting) return true;
    const kept = this.#kept?.get(given)?.get(leaf);
    if (kept !== undefined) return kept;
    const stepsBefore = this.#steps;
    const wrapsNow = Array.isArray(value) && value[0] === given ? wraps + 1 : 0;
    const fits = wrapsNow <= MOST_WRAPS && this.#holdsFitting(value, leaf, depth + 1, wrapsNow);
    if (this.#steps - stepsBefore > WORTH_KEEPING && wraps === 0) {
      this.#kept ??= new Map();
      this.#kept.set(given, (this.#kept.get(given) ?? new Map()).set(leaf, fits));
    }
    return fits;
  }

  #holdsFitting(value: Fields, leaf: Shape, depth: number, wraps: number): boolean {
    if (this.leeway === "none" && leaf.allowed) return [...leaf.allowed].some((constant) => equals(constant, value));
    if (Array.isArray(value)) {
      return (
        value.length <= leaf.mostItems && value.every((item, at) => this.#couldBeAny(item, leaf.item(at), depth, wraps))
      );
    }
    if (!leaf.required.every((key) => Object.hasOwn(value, key))) return false;
    for (const key in value) {
      const field = getOwn(value, key);
      const stated = leaf.property(key);
      if (field === undefined) continue;
      if (!stated && leaf.isClosed) return false;
      if (this.leeway !== "none" && stated?.meansAbsent(field) && !leaf.required.includes(key)) continue;
      if (!this.#couldBeAny(field, stated ?? leaf.others, depth, 0)) return false;
    }
    return true;
  }

  #couldBeAny(given: unknown, shape: Shape, depth: number, wraps: number): boolean {
    if (shape === shape.anything) return true;
    const isNull = this.leeway === "convert" && given === "null" && shape.isFiller(given);
    const value = isNull ? null : (asJsonWouldSee(given) ?? null);
    for (const leaf of shape.leaves) if (this.couldBe(value, leaf, depth, wraps)) return true;
    return false;
  }
}

/** Serves one repair, so that what it learns of a value is used again for the value's parts. */
export class BranchChooser {
  readonly #asItIs = new Trial("none");
  readonly #omitting = new Trial("omit");
  readonly #converting = new Trial("convert");

  /** The branch that takes the value with the least repair. Undefined if none does. */
  choose(value: unknown, { leaves }: Shape): Shape | undefined {
    let first: Shape | undefined;
    let ofItsType = 0;
    for (const leaf of leaves) {
      if (!fitsType(value, leaf.types)) continue;
      first ??= leaf;
      ofItsType++;
    }
    const type = typeOf(value);
    if (ofItsType === 1 && (type === "array" || (type === "object" && !leaves.some(isList)))) return first;
    for (const leaf of leaves) if (this.#asItIs.couldBe(value, leaf)) return leaf;
    return (
      leaves.find((leaf) => this.#omitting.couldBe(value, leaf)) ??
      leaves.find((leaf) => !isList(leaf) && this.#converting.couldBe(value, leaf)) ??
      leaves.find((leaf) => isList(leaf) && this.#converting.couldBe(value, leaf))
    );
  }
}
