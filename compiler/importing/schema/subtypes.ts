// A discriminator on a schema that others extend with `allOf`, as the choice between those others.
import { type Fields, isRecord } from "../../../runtime/core/json/value.js";
import { isReference, type References, unlessBroken } from "../references.js";
import { asList, asRecord, asText } from "../values.js";
import type { Union } from "./merge.js";

/** In Swagger a discriminator is only its property's name. */
const tagOf = ({ discriminator }: Fields) => asText(asRecord(discriminator).propertyName ?? discriminator);

export class Subtypes {
  /** The named schemas that extend each schema, with their names. */
  readonly #children = new Map<unknown, Map<Fields, string>>();
  readonly #names = new Map<unknown, string>();

  constructor(
    root: Fields,
    readonly references: References,
  ) {
    const named = unlessBroken(() =>
      references.resolve(references.resolve(root.components).schemas ?? root.definitions),
    );
    for (const [name, stated] of Object.entries(named ?? {})) {
      const schema = asRecord(this.#follow(stated));
      if (!this.#names.has(schema) || stated === schema) this.#names.set(schema, name);
      for (const parent of asList(schema.allOf).map((part) => this.#follow(part)))
        this.#children.set(parent, (this.#children.get(parent) ?? new Map()).set(schema, name));
    }
  }

  #follow(schema: unknown): unknown {
    const passed = new Set([schema]);
    for (const one of passed) if (isReference(one)) passed.add(unlessBroken(() => this.references.target(one)));
    return [...passed].at(-1);
  }

  /** The values of the discriminator that choose each subtype, at any remove. */
  #valuesBySubtype(parent: Fields): Map<Fields, string[]> {
    const values = new Map<Fields, string[]>();
    for (const [value, reference] of this.references.mappingOf(asRecord(parent.discriminator))) {
      const target = this.#follow(reference);
      if (isRecord(target)) values.set(target, [...(values.get(target) ?? []), value]);
    }
    const isMapped = values.size > 0;
    const family = new Set([parent]);
    for (const member of family) for (const child of this.#children.get(member)?.keys() ?? []) family.add(child);
    // Without a mapping, the parent's own name is a value too.
    if (isMapped) family.delete(parent);
    for (const member of family) {
      const name = asText(
        member["x-discriminator-value"] ?? member["x-ms-discriminator-value"] ?? this.#names.get(member),
      );
      if (name && !values.has(member)) values.set(member, [name]);
    }
    return values;
  }

  unionOf(parent: Fields): Union | undefined {
    const tag = tagOf(parent);
    if (!tag || parent.oneOf || parent.anyOf) return undefined;
    const subtypes = this.#valuesBySubtype(parent);
    if ([...subtypes.keys()].every((subtype) => subtype === parent)) return undefined;
    const branches = [...subtypes].map(([subtype, values]) => ({
      allOf: [{ properties: { [tag]: { enum: values } } }, ...(subtype === parent ? [] : [subtype])],
    }));
    return { branches, discriminator: {}, subtypes: new Set(subtypes.keys()) };
  }
}
