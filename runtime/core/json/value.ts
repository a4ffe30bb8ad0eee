export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type Fields = Record<string, unknown>;

export function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a key without finding `constructor` and its kin on the prototype. */
export function getOwn<Value>(record: Readonly<Record<string, Value>> | undefined, key: string): Value | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Writes a key, also when it is `__proto__`. */
export function setOwn<Value>(record: Record<string, Value>, key: string, value: NoInfer<Value>): void {
  if (key !== "__proto__") record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A `Date` or `URL` has no fields of its own: it stands for what its `toJSON` gives. */
export function asJsonWouldSee(value: unknown): unknown {
  return isRecord(value) && typeof value.toJSON === "function" ? value.toJSON() : value;
}

/** It copies every schema at start-up, before the engine has optimised anything, so it makes few calls. */
export function cloneJson<Value>(given: Value): Value {
  if (typeof given !== "object" || given === null) return given;
  const value = (given as Fields).toJSON ? (asJsonWouldSee(given) as Value) : given;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.slice();
    for (let at = 0; at < items.length; at++) if (typeof items[at] === "object") items[at] = cloneJson(items[at]);
    return items as Value;
  }
  // Spreading makes `__proto__` an own key, which is then safe to assign.
  const copy = { ...value } as Fields;
  for (const key in copy) {
    const field = copy[key];
    if (typeof field === "object" && Object.hasOwn(copy, key)) copy[key] = cloneJson(field);
  }
  return copy as Value;
}

/** Leaves out the undefined fields, as JSON would. */
export function compact<Value extends object>(value: Value): Value {
  const kept: Fields = {};
  for (const key of Object.keys(value)) {
    const field = (value as Fields)[key];
    if (field !== undefined) setOwn(kept, key, field);
  }
  return kept as Value;
}

/** Whether two JSON values are equal, whatever the order of their keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  return a === b || canonicalJson(a) === canonicalJson(b);
}

export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (!isRecord(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`).join(",")}}`;
}

export function leavesOf(value: unknown): unknown[] {
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(leavesOf) : [value];
}
