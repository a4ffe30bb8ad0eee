// What repair asks of a schema, worked out once for each part of it: a list can hold millions of items.
import type { JsonSchema } from "../core/api.js";
import { getOwn } from "../core/json/value.js";
import { typeOf } from "./conversion.js";
import {
  ANYTHING,
  allowedValues,
  allowsNull,
  asSchema,
  branchesOf,
  dereference,
  propertiesOf,
  typesOf,
} from "./schema-shape.js";

/** Whether a text meets a schema's `pattern` and `format`, which only the validator can tell. */
export type TextMatcher = (schema: JsonSchema, text: string) => boolean;

/** What models write where they have no value. */
type Filler = "" | "null";

const SCALARS = ["string", "number", "boolean"];

export class Shape {
  /** The types to repair towards; none when any will do. A bare `enum` or `const` states them by its values. */
  readonly types: readonly string[];
  readonly allowed: ReadonlySet<unknown> | undefined;
  readonly properties: Record<string, JsonSchema>;
  readonly required: readonly string[];
  readonly defaults: ReadonlyMap<string, unknown>;
  readonly mostItems: number;
  readonly isUnion: boolean;
  /** It refuses keys other than its properties. */
  readonly isClosed: boolean;
  readonly #of: (schema: unknown) => Shape;
  readonly #matches: TextMatcher;
  #leaves?: readonly Shape[];
  #items?: Shape;
  #freeTypes?: readonly string[];
  #takesFiller?: Partial<Record<Filler, boolean>>;

  /** The shape of a whole schema, from which those of its parts are reached. */
  static of(root: JsonSchema, matches: TextMatcher): Shape {
    const known = new Map<JsonSchema, Shape>();
    const of = (part: unknown): Shape => {
      const stated = asSchema(part);
      let shape = known.get(stated);
      if (!shape) {
        shape = new Shape(dereference(stated, root), of, matches);
        known.set(stated, shape);
      }
      return shape;
    };
    return new Shape(root, of, matches);
  }

  private constructor(
    readonly schema: JsonSchema,
    of: (schema: unknown) => Shape,
    matches: TextMatcher,
  ) {
    const allowed = allowedValues(schema);
    const types = schema.type === undefined ? [...new Set(allowed?.map(typeOf))] : typesOf(schema);
    this.types = schema.nullable === true && types.length > 0 ? [...types, "null"] : types;
    this.allowed = allowed && new Set(allowed);
    this.properties = propertiesOf(schema);
    this.required = Array.isArray(schema.required) ? schema.required : [];
    const defaults = Object.entries(this.properties).map(([key, stated]) => [key, asSchema(stated).default] as const);
    this.defaults = new Map(defaults.filter(([, value]) => value !== undefined));
    this.mostItems = typeof schema.maxItems === "number" ? schema.maxItems : Infinity;
    this.isUnion = schema.type === undefined && branchesOf(schema) !== undefined;
    this.isClosed = schema.additionalProperties === false && !schema.patternProperties;
    this.#of = of;
    this.#matches = matches;
  }

  get anything(): Shape {
    return this.#of(ANYTHING);
  }

  /** The shapes that a value may take, with unions within unions spread out. */
  get leaves(): readonly Shape[] {
    this.#leaves ??= this.#spread(new Set());
    return this.#leaves;
  }

  #spread(seen: Set<Shape>): Shape[] {
    if (seen.has(this)) return [];
    seen.add(this);
    const branches = this.isUnion ? branchesOf(this.schema) : undefined;
    return branches?.flatMap((branch) => this.#of(branch).#spread(seen)) ?? [this];
  }

  /** Whether the value is a scalar that needs no repair, as most are. */
  takesAsItIs(value: unknown): boolean {
    this.#freeTypes ??= this.leaves.flatMap(({ types, allowed }) =>
      allowed ? [] : types.length > 0 ? types : SCALARS,
    );
    const types = this.#freeTypes;
    if (typeof value === "string") return value !== "null" && types.includes("string");
    if (typeof value === "boolean") return types.includes("boolean");
    if (typeof value !== "number" || !(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) return false;
    return (Number.isInteger(value) && types.includes("integer")) || types.includes("number");
  }

  item(index: number): Shape {
    const { prefixItems } = this.schema;
    if (Array.isArray(prefixItems) && index < prefixItems.length) return this.#of(prefixItems[index]);
    this.#items ??= this.#of(this.schema.items);
    return this.#items;
  }

  /** Undefined for a key that is not one of its properties. */
  property(key: string): Shape | undefined {
    const stated = getOwn(this.properties, key);
    return stated === undefined ? undefined : this.#of(stated);
  }

  /** For keys other than its properties. Matching a key against a pattern could be slow, so those are left alone. */
  get others(): Shape {
    return this.#of(this.schema.patternProperties ? ANYTHING : this.schema.additionalProperties);
  }

  get allowsNull(): boolean {
    return allowsNull(this.schema) || this.leaves.some((leaf) => allowsNull(leaf.schema));
  }

  /** Whether the value is `""` or `"null"` where it cannot be that text. */
  isFiller(value: unknown): value is Filler {
    if (value !== "" && value !== "null") return false;
    this.#takesFiller ??= {};
    this.#takesFiller[value] ??= this.leaves.some((leaf) => leaf.#takesText(value));
    return !this.#takesFiller[value];
  }

  #takesText(text: Filler): boolean {
    const { minLength = 0, maxLength = Infinity } = this.schema as { minLength?: number; maxLength?: number };
    return (
      (this.types.length === 0 || this.types.includes("string")) &&
      this.allowed?.has(text) !== false &&
      text.length >= minLength &&
      text.length <= maxLength &&
      this.#matches(this.schema, text) &&
      (branchesOf(this.schema)?.some((branch) => !this.#of(branch).isFiller(text)) ?? true)
    );
  }

  /** Whether the value, given for an optional property of this shape, says that there is none. */
  meansAbsent(value: unknown): boolean {
    if (value === "") return this.isFiller(value);
    return (value === null || this.isFiller(value)) && !this.allowsNull;
  }
}
