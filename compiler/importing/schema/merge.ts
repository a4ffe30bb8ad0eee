// Folds a Schema object's `$ref` and `allOf` into one level, whichever dialect it is written in.
import { type Fields, isRecord } from "../../../runtime/core/json/value.js";
import { Unsupported } from "../errors.js";
import { isReference, type References } from "../references.js";
import { asFlag, asList, asNames, asNumber, asRecord, asText } from "../values.js";
import { Subtypes } from "./subtypes.js";

export interface Union {
  branches: unknown[];
  discriminator: Fields;
  /** Where the choice is between the schemas that extend this one, those schemas. */
  subtypes?: ReadonlySet<unknown>;
}

/** One level of a schema. What lies below it is still as the document wrote it. */
export interface Merged {
  /** Without "null". Absent: any type. Empty: no value fits, except perhaps null. */
  types?: string[] | undefined;
  nullable?: boolean | undefined;
  values?: unknown[] | undefined;
  properties: Map<string, unknown>;
  required: string[];
  items?: unknown;
  others?: unknown;
  unions: Union[];
  bounds: Record<string, number>;
  /** Those that need no merging: the nearest wins. */
  keywords: Fields;
}

const TYPE_SPELLINGS: [RegExp, string][] = [
  [/^(?:string|file|date|date-?time|text|uuid)$/, "string"],
  [/^(?:integer|int\d*|long)$/, "integer"],
  [/^(?:number|float|double|decimal)$/, "number"],
  [/^bool(?:ean)?$/, "boolean"],
  [/^array$/, "array"],
  [/^object$/, "object"],
];
const BOUND = /^(?:(?:min|max)(?:imum|Length|Items|Properties)|exclusiveM(?:in|ax)imum)$/;
const DEEPEST = 200;
const ANYTHING: Merged = { properties: new Map(), required: [], unions: [], bounds: {}, keywords: {} };

function boundsOf(schema: Fields): Record<string, number> {
  const bounds: Record<string, number> = {};
  for (const [keyword, stated] of Object.entries(schema)) {
    const number = BOUND.test(keyword) ? asNumber(stated) : undefined;
    // Before 3.1, "exclusiveMinimum: true" changed the meaning of "minimum".
    const exclusive = keyword.replace(/^m(?=..imum)/, "exclusiveM");
    if (number !== undefined) bounds[schema[exclusive] === true ? exclusive : keyword] = number;
  }
  return bounds;
}

/** Tuples and patterned keys are widened to a choice. */
function anyOf(schemas: unknown[]): unknown {
  const present = schemas.filter(isRecord);
  return present.length > 1 ? { anyOf: present } : present[0];
}

function ownLevel(schema: Fields): Merged {
  const stated = [schema.type === undefined ? [] : schema.type]
    .flat()
    .map((type) => asText(type ?? "null").toLowerCase());
  const types = stated.flatMap((type) => TYPE_SPELLINGS.find(([spelling]) => spelling.test(type))?.[1] ?? []);
  // Kubernetes calls it a string, but reads "8080" as the name of a port.
  if (schema.format === "int-or-string" || asFlag(schema["x-kubernetes-int-or-string"]))
    types.unshift("integer", "string");
  const values = "const" in schema ? [schema.const] : asList(schema.enum);
  const properties = new Map(Object.entries(asRecord(schema.properties)));
  // Draft 3 said it on the property, and authors still do.
  const marked = [...properties].filter(([, property]) => asRecord(property).required === true).map(([name]) => name);
  return {
    types: types.length > 0 || stated.includes("null") ? [...new Set(types)] : undefined,
    nullable: stated.includes("null") || asFlag(schema.nullable ?? schema["x-nullable"]),
    values: values.length > 0 ? values : undefined,
    properties,
    required: [...asNames(asList(schema.required)), ...marked],
    items: anyOf([...asList(schema.prefixItems), ...[schema.items].flat()]),
    others:
      anyOf([schema.additionalProperties, ...Object.values(asRecord(schema.patternProperties))]) ??
      asFlag(schema.additionalProperties),
    unions: [asList(schema.oneOf), asList(schema.anyOf)]
      .filter((branches) => branches.length > 0)
      .map((branches) => ({ branches, discriminator: asRecord(schema.discriminator) })),
    bounds: boundsOf(schema),
    keywords: stated.includes("file") ? { ...schema, format: "binary" } : schema,
  };
}

const both = (a: unknown, b: unknown) => (isRecord(a) && isRecord(b) && a !== b ? { allOf: [a, b] } : (b ?? a));

function commonTypes(a: string[], b: string[]): string[] {
  const within = (types: string[]) => (type: string) =>
    types.includes(type) || (type === "integer" && types.includes("number"));
  return [...new Set([...a.filter(within(b)), ...b.filter(within(a))])];
}

/** Lists and objects are not compared: a tool's enum never holds one, and YAML aliases can make one vast. */
function commonValues(far: Merged, near: Merged): unknown[] | undefined {
  const allowed = far.values && near.values && new Set(far.values);
  return allowed && near.values?.filter((value) => allowed.has(value) || (typeof value === "object" && value !== null));
}

/** Whether both list their values, and share none. */
export const areDisjoint = (a: Merged, b: Merged) => commonValues(a, b)?.length === 0;

/** What fits both. Where only one can be kept, as with a description, it is `near`'s. */
export function intersect(far: Merged, near: Merged): Merged {
  const properties = new Map(far.properties);
  for (const [name, schema] of near.properties) properties.set(name, both(properties.get(name), schema));
  const bounds = { ...far.bounds };
  for (const [keyword, bound] of Object.entries(near.bounds))
    bounds[keyword] = (/min/i.test(keyword) ? Math.max : Math.min)(bound, bounds[keyword] ?? bound);
  const common = commonValues(far, near);
  return {
    types: far.types && near.types ? commonTypes(far.types, near.types) : (near.types ?? far.types),
    nullable:
      far.types && near.types
        ? near.nullable && (far.nullable || near.keywords.nullable === true)
        : near.nullable || far.nullable,
    values: common?.length ? common : (near.values ?? far.values),
    properties,
    required: [...new Set([...far.required, ...near.required])],
    items: both(far.items, near.items),
    others: both(far.others, near.others),
    unions: [...new Set([...far.unions, ...near.unions])],
    bounds,
    keywords: { ...far.keywords, ...near.keywords },
  };
}

export class SchemaMerger {
  readonly #known = new WeakMap<object, Merged>();
  readonly #open = new Set<object>();

  readonly #subtypes: Subtypes;

  constructor(
    root: Fields,
    readonly references: References,
  ) {
    this.#subtypes = new Subtypes(root, references);
  }

  /** A subtype has made its parent's choice. */
  #inherited(parent: unknown, heir: Fields): Merged {
    const level = this.merge(parent);
    const unions = level.unions.filter(({ subtypes }) => !subtypes?.has(heir));
    return unions.length < level.unions.length ? { ...level, unions } : level;
  }

  #own(schema: Fields): Merged {
    const [level, union] = [ownLevel(schema), this.#subtypes.unionOf(schema)];
    return union ? { ...level, unions: [union] } : level;
  }

  merge(schema: unknown): Merged {
    // A schema that includes itself adds nothing the second time.
    if (!isRecord(schema) || this.#open.has(schema)) return ANYTHING;
    const known = this.#known.get(schema);
    if (known) return known;
    if (this.#open.size > DEEPEST) throw new Unsupported(`a schema includes others more than ${DEEPEST} levels deep`);
    this.#open.add(schema);
    try {
      const included = [...(isReference(schema) ? [this.references.target(schema)] : []), ...asList(schema.allOf)];
      const merged = [...included.map((part) => this.#inherited(part, schema)), this.#own(schema)].reduce(
        (far, near) => {
          const level = intersect(far, near);
          if (level.types?.length !== 0 || !near.types?.length) return level;
          // Authors use allOf to override, too. A type beside a `$ref` had no meaning before 3.1.
          return { ...level, types: isReference(schema) && far.types?.length ? far.types : near.types };
        },
      );
      this.#known.set(schema, merged);
      return merged;
    } finally {
      this.#open.delete(schema);
    }
  }

  /** The properties that a request may hold. */
  writable({ properties, required, others }: Merged): [name: string, schema: unknown][] {
    const undescribed = required
      .filter((name) => !properties.has(name))
      .map((name): [string, unknown] => [name, others ?? true]);
    return [...properties, ...undescribed].filter(
      ([, schema]) => schema !== false && !asFlag(this.merge(schema).keywords.readOnly),
    );
  }
}

/** The stated types, or those that the other keywords make obvious. */
export function typesOf({ types, properties, items, others, values, keywords }: Merged): string[] | undefined {
  if (types) return types;
  if (properties.size > 0 || isRecord(others)) return ["object"];
  if (items) return ["array"];
  const kinds = values?.filter((value) => value !== null).map(typeOfValue);
  if (kinds) return [...new Set(kinds)];
  return keywords.pattern || keywords.contentMediaType || keywords.format === "binary" ? ["string"] : undefined;
}

function typeOfValue(value: unknown): string {
  return Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value;
}

export function isFile(level: Merged): boolean {
  const { format, contentMediaType, contentEncoding } = level.keywords;
  const isRaw =
    format === "binary" || contentEncoding === "binary" || (contentMediaType !== undefined && !contentEncoding);
  return isRaw && (typesOf(level) ?? ["string"]).includes("string");
}
