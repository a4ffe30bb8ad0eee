type Names = Iterable<string> | undefined;

/** Those of `names` that `others` lacks. */
export function without(names: Names, others: Names): string[] {
  const known = new Set(others);
  return [...new Set(names)].filter((name) => !known.has(name));
}

export const union = (...lists: Names[]): string[] => [...new Set(lists.flatMap((list) => [...(list ?? [])]))].sort();

export const keysOf = (...records: (object | undefined)[]) => union(...records.map((one) => Object.keys(one ?? {})));

export function obtain<Key, Value>(map: Map<Key, Value>, key: Key, make: () => NoInfer<Value>): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as Value;
}
