/** A map that forgets its oldest entry when full, for caches whose keys come from outside. */
export class BoundedCache<Key, Value> {
  readonly #entries = new Map<Key, Value>();
  readonly #capacity: number;
  /** Kept between evictions: a new iterator would first step over every entry that was deleted. */
  #oldest: Iterator<Key> | undefined;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  obtain(key: Key, create: (key: Key) => Value): Value {
    const known = this.#entries.get(key);
    if (known !== undefined) return known;
    const value = create(key);
    if (this.#entries.size >= this.#capacity) {
      this.#oldest ??= this.#entries.keys();
      this.#entries.delete(this.#oldest.next().value as Key);
    }
    this.#entries.set(key, value);
    return value;
  }
}
