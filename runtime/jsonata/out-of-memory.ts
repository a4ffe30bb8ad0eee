import { LIMITS } from "../core/limits.js";

/** Splitting a string takes eight bytes a character, so a longer one could not be worked on within the limit. */
const LONGEST_VALUE = LIMITS.transformBytes / 8;

export class OutOfMemory extends Error {}

export function checkLength(length: number): void {
  if (length > LONGEST_VALUE) throw new OutOfMemory();
}
