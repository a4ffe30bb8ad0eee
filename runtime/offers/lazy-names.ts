/** A frozen list that answers `includes` by `has`, and is filled by `all` only when it is read in another way. */
export function lazyNames(has: (name: string) => boolean, all: () => readonly string[]): readonly string[] {
  const filled = (names: string[]) => {
    if (!Object.isFrozen(names)) Object.freeze(Object.assign(names, all()));
    return names;
  };
  const includes = (name: string, from?: number) => (from === undefined ? has(name) : all().includes(name, from));
  return new Proxy<string[]>([], {
    get: (names, key) => (key === "includes" && !Object.isFrozen(names) ? includes : Reflect.get(filled(names), key)),
    has: (names, key) => Reflect.has(filled(names), key),
    ownKeys: (names) => Reflect.ownKeys(filled(names)),
    getOwnPropertyDescriptor: (names, key) => Reflect.getOwnPropertyDescriptor(filled(names), key),
    defineProperty: (names, key, descriptor) => Reflect.defineProperty(filled(names), key, descriptor),
    deleteProperty: (names, key) => Reflect.deleteProperty(filled(names), key),
    isExtensible: (names) => Reflect.isExtensible(filled(names)),
    preventExtensions: (names) => Reflect.preventExtensions(filled(names)),
  });
}
