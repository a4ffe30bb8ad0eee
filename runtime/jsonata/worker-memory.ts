// The memory limit, enforced from inside the worker. `resourceLimits` cannot do it alone: one allocation that leaps
// far past that limit, such as flattening a doubled string, aborts the whole process instead of the worker.
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { LIMITS } from "../core/limits.js";
import { checkLength, OutOfMemory } from "./out-of-memory.js";

const LARGE_VALUE = 100_000;
/** Node gives a worker 16 MB of grace at the backstop, which a two-byte string of this length fits in. */
const LONGEST_LAZY_STRING = 4_000_000;
const STEPS_BETWEEN_CHECKS = 2_048;
const ITEMS_BETWEEN_CHECKS = 2 ** 18;

let collector: (() => void) | undefined;

/** V8 hands out `gc` only to a context made while its flag is on. The flag is process-wide, so it is put back. */
function obtainCollector(): () => void {
  const exposed = runInNewContext("globalThis.gc");
  if (exposed) return exposed;
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("globalThis.gc");
  setFlagsFromString("--no-expose-gc");
  return collect ?? (() => {});
}

function checkHeap(): void {
  const isOver = () => getHeapStatistics().used_heap_size > LIMITS.transformBytes;
  if (!isOver()) return;
  // Garbage, some of it from earlier jobs, must not count against this one.
  collector ??= obtainCollector();
  collector();
  if (isOver()) throw new OutOfMemory();
}

let steps = 0;

/** Runs after each step of the interpreter. */
export function checkMemory(result: unknown): void {
  const length = typeof result === "string" || Array.isArray(result) ? result.length : 0;
  checkLength(length);
  // A concatenation takes no memory until it is read. Reading it now keeps a built-in from meeting many at once.
  if (typeof result === "string" && length > LONGEST_LAZY_STRING) /^/.test(result);
  if (length >= LARGE_VALUE || ++steps % STEPS_BETWEEN_CHECKS === 0) checkHeap();
}

/** Bounds the built-ins that can turn a small value into a huge one in a single step. For a worker's own realm only. */
export function guardBuiltIns(): void {
  const { join, push } = Array.prototype;
  Array.prototype.push = function (this: unknown[], ...items: unknown[]) {
    const length = push.apply(this, items);
    if (length % ITEMS_BETWEEN_CHECKS === 0 && length > 0) {
      checkLength(length);
      checkHeap();
    }
    return length;
  };
  const { split } = String.prototype;
  String.prototype.split = function (this: string, separator: string, limit?: number) {
    // Each character takes a slot, and one beyond Latin-1 a string of its own too.
    if (separator === "" && limit === undefined) checkLength(Buffer.byteLength(this));
    return Reflect.apply(split, this, [separator, limit]);
  } as typeof split;
  Array.prototype.join = function (this: unknown[], separator = ",") {
    let length = 0;
    for (const item of this) length += separator.length + (typeof item === "string" ? item.length : 0);
    checkLength(length);
    return join.call(this, separator);
  };
  const { stringify } = JSON;
  JSON.stringify = ((value: unknown, replacer?: (key: string, value: unknown) => unknown, space?: number) => {
    let length = 0;
    const counting = (key: string, field: unknown) => {
      length += key.length + 1 + (typeof field === "string" ? field.length : 0);
      checkLength(length);
      return replacer ? replacer(key, field) : field;
    };
    return stringify(value, counting, space);
  }) as typeof stringify;
}
