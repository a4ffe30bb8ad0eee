// A Schema object as a parameter of the YAML format, in as much detail as is asked for.
import { compact, type Fields, isRecord } from "../../../runtime/core/json/value.js";
import { joinSentences, oneLine, plainProse } from "../prose.js";
import { isReference } from "../references.js";
import { asFlag, asText, unlessBlank } from "../values.js";
import { constraintsOf, enumOf, sendableDefault, uncheckedFormat } from "./constraints.js";
import { areDisjoint, intersect, type Merged, type SchemaMerger, typesOf, type Union } from "./merge.js";
import { discriminatorOf, isOnlyNull, unionOf } from "./union.js";

export interface Detail {
  /** Objects this far down keep only their required fields, so that a valid value can still be written. */
  fullDepth: number;
  /** Objects this far down are only said to be objects. */
  maxDepth: number;
  /** The longest description of a parameter, and of a part of one. */
  prose: [top: number, nested: number];
  /** How many schemas to visit before giving up. */
  visits: number;
}

export interface Use {
  required: boolean;
  /** In place of the schema's own. */
  description?: unknown;
  /** Only JSON can carry a null. */
  asJson: boolean;
}

interface Position {
  depth: number;
  /** The schemas that enclose this one. */
  above: readonly unknown[];
  /** How often one of them has come round again. */
  repeats: number;
  asJson: boolean;
}

export class TooDetailed extends Error {}

const MOST_ENUM_VALUES = 300;
const DEEPEST_NESTING = 40;
const LEAST_DEPTH_FOR_SUBTYPES = 2;

/** Converts the schemas of one tool, and remembers what it had to leave out. */
export class SchemaConverter {
  readonly cuts = new Set<"recursion" | "depth" | "enum">();
  #visits = 0;

  constructor(
    readonly schemas: SchemaMerger,
    readonly detail: Detail,
    readonly readProse = plainProse,
  ) {}

  parameter(schema: unknown, { required, description, asJson }: Use): Fields {
    const stated = this.schemas.merge(schema);
    const level = description ? { ...stated, keywords: { ...stated.keywords, description } } : stated;
    const at = this.#enter(schema, { depth: 0, above: [], repeats: 0, asJson });
    const converted = this.#level(level, at, required);
    const fallback = required ? sendableDefault(level, converted) : undefined;
    return compact({
      type: converted.type ?? (asJson || converted.anyOf ? undefined : "string"),
      ...(fallback === undefined ? { required: required || undefined } : { default: fallback }),
      ...converted,
    });
  }

  #enter(schema: unknown, at: Position): Position {
    const own = isReference(schema) ? [schema, this.schemas.references.target(schema)] : [schema];
    const repeated = own.some((part) => isRecord(part) && at.above.includes(part));
    return { ...at, above: [...at.above, ...own], repeats: at.repeats + Number(repeated) };
  }

  #nested(schema: unknown, at: Position): Fields {
    return this.#level(this.schemas.merge(schema), this.#enter(schema, at));
  }

  /** A default is told, not applied: sent with an update, it would overwrite what is stored. */
  #describe(level: Merged, { depth }: Position, required: boolean): string {
    const { keywords, values } = level;
    const limit = this.detail.prose[depth === 0 ? 0 : 1];
    const isBase64 = keywords.format === "byte" || keywords.contentEncoding === "base64";
    if (limit === 0) return isBase64 ? "In base64." : "";
    const prose = this.readProse(keywords.description || (values?.length === 1 ? keywords.title : ""), limit);
    const fallback = keywords.default;
    const told =
      !required && typeof fallback !== "object" && !/default/i.test(prose) ? oneLine(String(fallback ?? "")) : "";
    const format = uncheckedFormat(level);
    return joinSentences(
      asFlag(keywords.deprecated) && !/deprecated/i.test(prose) && "Deprecated.",
      prose,
      isBase64 && !/base.?64/i.test(prose) && "In base64.",
      format && !prose.includes(format) && `Format: ${format}`,
      told !== "" && told.length <= 60 && `Default: ${told}`,
    );
  }

  #union(level: Merged, union: Union, at: Position, description: string): Fields {
    const { description: _, default: __, deprecated: ___, ...keywords } = level.keywords;
    const shared = { ...level, keywords, nullable: false };
    const stated = union.branches.map((branch) => [branch, this.schemas.merge(branch)] as const);
    const branches = stated.flatMap(([branch, own]) => {
      if (isOnlyNull(own) || branch === false || areDisjoint(shared, own)) return [];
      // Where the branch states the values itself, those win.
      const tagged = intersect(this.schemas.merge(discriminatorOf(branch, union, [shared, own])), own);
      const whole = intersect(shared, tagged);
      // A branch that inherits from this very schema would bring the same choice again.
      const unions = whole.unions.filter((other) => other !== union);
      return whole.types?.length === 0 ? [] : [this.#level({ ...whole, unions }, this.#enter(branch, at))];
    });
    const nullable = at.asJson && (level.nullable || stated.some(([, own]) => isOnlyNull(own)));
    return unionOf(branches, description, nullable);
  }

  #object(level: Merged, at: Position): Fields {
    const all = this.schemas.writable(level);
    const isShort = at.repeats > 0 || at.depth >= this.detail.fullDepth;
    const isBare = at.repeats > 1 || at.depth >= this.detail.maxDepth;
    const kept = isBare ? [] : isShort ? all.filter(([name]) => level.required.includes(name)) : all;
    if (kept.length < all.length) this.cuts.add(at.repeats > 0 ? "recursion" : "depth");
    const inner = { ...at, depth: at.depth + 1 };
    const properties = kept.map(([name, schema]) => {
      const converted = this.#nested(schema, inner);
      return [
        name,
        compact({ type: converted.type, required: level.required.includes(name) || undefined, ...converted }),
      ];
    });
    const others =
      isRecord(level.others) && !isBare && kept.length === all.length && unlessBlank(this.#nested(level.others, inner));
    const isOpen = kept.length < all.length || Boolean(level.others);
    return {
      properties: unlessBlank(Object.fromEntries(properties)),
      additionalProperties: others || (kept.length > 0 && isOpen) || undefined,
    };
  }

  #items(level: Merged, at: Position): Fields {
    // Authors put the items' enum on the array.
    const values = level.values?.every((value) => !Array.isArray(value)) ? level.values : undefined;
    const stated = values ? { allOf: [{ enum: values }, level.items] } : level.items;
    const items = this.#nested(stated, at);
    return at.asJson || items.type || items.anyOf ? items : { type: "string", ...items };
  }

  /** Where there is no room for the subtypes of a schema, its own fields are kept, and it takes any others. */
  affordable(level: Merged): Merged {
    const unions = level.unions.filter(
      ({ subtypes }) => !subtypes || this.detail.fullDepth >= LEAST_DEPTH_FOR_SUBTYPES,
    );
    if (unions.length === level.unions.length) return level;
    this.cuts.add("depth");
    return { ...level, unions, others: level.others || true };
  }

  #level(stated: Merged, at: Position, required = false): Fields {
    if (++this.#visits > this.detail.visits) throw new TooDetailed();
    const level = this.affordable(stated);
    const description = this.#describe(level, at, required);
    const types = typesOf(level) ?? [];
    const [union] = level.unions;
    const isEndless = at.repeats > 2 || at.above.length > DEEPEST_NESTING;
    if (union && !isEndless && this.detail.maxDepth > 0) return this.#union(level, union, at, description);
    if (isEndless || union) this.cuts.add(at.repeats > 0 ? "recursion" : "depth");
    const values = types.includes("array") ? undefined : enumOf(level, types);
    const isTooLong = (values?.length ?? 0) > MOST_ENUM_VALUES;
    if (isTooLong) this.cuts.add("enum");
    return compact({
      type: types.length > 1 ? types : types[0],
      nullable:
        (at.asJson && types.length > 0 && level.nullable && (!level.values || level.values.includes(null))) ||
        undefined,
      ...(values && !isTooLong ? { enum: values } : constraintsOf(level, types)),
      description:
        joinSentences(description, isTooLong && `Such as ${values?.slice(0, 5).map(asText).join(", ")}`) || undefined,
      items: types.includes("array") ? (isEndless ? {} : this.#items(level, at)) : undefined,
      ...(types.includes("object") && !isEndless && this.#object(level, at)),
    });
  }
}
