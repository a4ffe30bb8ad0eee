// The context of a registry, a view or a call: values that only ever grow, and that nobody can alter.
import type { ContextValues } from "../core/api.js";
import { type Fields, getOwn, isRecord, sameJson, setOwn } from "../core/json/value.js";

export const NO_CONTEXT: ContextValues = Object.freeze({});

const isPlain = (value: object) => Object.prototype.toString.call(value) === "[object Object]";

/** A copy, so that a program that reuses its object cannot change a call that is under way. */
function frozenCopy(value: unknown, name: string, depth = 0): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value === null || /^(?:string|number|boolean)$/.test(typeof value)) return value;
  if (depth < 64 && Array.isArray(value)) return Object.freeze(value.map((item) => frozenCopy(item, name, depth + 1)));
  if (depth >= 64 || !isRecord(value) || !isPlain(value))
    throw new TypeError(`The context's "${name}" is not a JSON value.`);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.freeze(Object.fromEntries(fields.map(([key, field]) => [key, frozenCopy(field, name, depth + 1)])));
}

/** Throws a TypeError if `added` would change a value. No message holds one, as a model may read it. */
export function addContext(known: ContextValues, added: unknown): ContextValues {
  if (added === undefined || added === null || added === known) return known;
  if (!isRecord(added) || !isPlain(added)) throw new TypeError("The option context must be an object.");
  let values: Fields | undefined;
  for (const name of Object.keys(added)) {
    if (added[name] === undefined) continue;
    const [earlier, value] = [getOwn(known, name), frozenCopy(added[name], name)];
    if (earlier === undefined) {
      values ??= { ...known };
      setOwn(values, name, value);
    } else if (!sameJson(earlier, value))
      throw new TypeError(`The context's "${name}" is set already, and a view or a call cannot change it.`);
  }
  return values ? Object.freeze(values) : known;
}
