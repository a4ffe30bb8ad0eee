// What samples show of a value. As in a JSONata path, a list counts as its items.
import { type Fields, isRecord } from "../../../runtime/core/json/value.js";

export type ScalarType = "text" | "number" | "boolean";

/** An object that an expression or the runtime makes, so it has these fields and no others. */
class Made {
  constructor(readonly fields: ReadonlyMap<string, Shape>) {}
}

/** A value of which only the type is known. */
class Typed {
  constructor(readonly type: ScalarType) {}
}

function typeOf(value: unknown): ScalarType | "object" {
  if (value instanceof Typed) return value.type;
  if (typeof value === "object") return "object";
  return typeof value === "string" ? "text" : typeof value === "boolean" ? "boolean" : "number";
}

export class Shape {
  static readonly UNKNOWN = new Shape([], false, true);
  static readonly NOTHING = new Shape([], false, false);

  #fields: Map<string, Shape> | undefined;
  #types: Set<ScalarType | "object"> | undefined;

  private constructor(
    /** Without lists and nulls. */
    readonly values: readonly unknown[],
    readonly isList: boolean,
    /** It may be anything else too. */
    readonly isOpen: boolean,
  ) {}

  static of(samples: readonly unknown[]): Shape {
    const values = (samples.flat(Infinity) as unknown[]).filter((value) => value !== null && value !== undefined);
    return new Shape(values, samples.some(Array.isArray), false);
  }

  static typed(type: ScalarType): Shape {
    return new Shape([new Typed(type)], false, false);
  }

  static made(fields: Iterable<readonly [string, Shape]>): Shape {
    return new Shape([new Made(new Map(fields))], false, false);
  }

  static union(shapes: readonly Shape[]): Shape {
    const distinct = [...new Set(shapes)].filter((shape) => shape !== Shape.NOTHING);
    if (distinct.length <= 1) return distinct[0] ?? Shape.NOTHING;
    return new Shape(
      [...new Set(distinct.flatMap(({ values }) => values))],
      distinct.some(({ isList }) => isList),
      distinct.some(({ isOpen }) => isOpen),
    );
  }

  /** Every field that any sample has, in the order of first sight. */
  get fields(): ReadonlyMap<string, Shape> {
    if (this.#fields) return this.#fields;
    const found = new Map<string, { samples: unknown[]; shapes: Shape[] }>();
    const slot = (key: string) => {
      if (!found.has(key)) found.set(key, { samples: [], shapes: this.isOpen ? [Shape.UNKNOWN] : [] });
      return found.get(key) as { samples: unknown[]; shapes: Shape[] };
    };
    for (const value of this.values) {
      if (value instanceof Made) for (const [key, shape] of value.fields) slot(key).shapes.push(shape);
      else if (isRecord(value) && !(value instanceof Typed))
        for (const [key, sample] of Object.entries(value)) slot(key).samples.push(sample);
    }
    this.#fields = new Map();
    for (const [key, { samples, shapes }] of found)
      this.#fields.set(key, Shape.union(samples.length > 0 ? [Shape.of(samples), ...shapes] : shapes));
    return this.#fields;
  }

  /** The type of every value, if they agree. */
  get type(): ScalarType | "object" | undefined {
    this.#types ??= new Set(this.values.map(typeOf));
    return this.isOpen || this.#types.size !== 1 ? undefined : [...this.#types][0];
  }

  /** No other reply could give it another field. */
  get isFixed(): boolean {
    return !this.isOpen && this.values.length > 0 && this.values.every((value) => value instanceof Made);
  }

  /** Whether a missing field says anything. Null, `[]`, `{}`, `""` and `false` are how APIs say that there is none. */
  get hasData(): boolean {
    return !this.isOpen && (this.fields.size > 0 || this.values.some((value) => value && typeOf(value) !== "object"));
  }

  /** The objects that were seen in replies. */
  get records(): Fields[] {
    return this.samples.filter((value) => isRecord(value) && !(value instanceof Made)) as Fields[];
  }

  /** The values that were seen, without those of which only the type is known. */
  get samples(): unknown[] {
    return this.values.filter((value) => !(value instanceof Typed));
  }
}
