// How a schema of input changed. It is narrower if it refuses a value that it took.
import { typeOf } from "../../../runtime/arguments/conversion.js";
import {
  allowedValues,
  asSchema,
  branchesOf,
  isRequired,
  propertiesOf,
  takesType,
  typesOf,
} from "../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import { canonicalJson, getOwn, isRecord } from "../../../runtime/core/json/value.js";
import { canonicalSchema } from "../basis/canonical.js";
import { keysOf } from "../basis/sets.js";
import { describeChange, describeText, listed, quote, showValue } from "../basis/wording.js";

export interface SchemaChange {
  isNarrower: boolean;
  /** Of the parameter, from the outermost. */
  path: string[];
  predicate: string;
  /** The keyword, if this concerns which values it takes and not which fields it has. */
  limit?: string | undefined;
}

const ANY_TYPE = ["string", "number", "boolean", "array", "object", "null"];
const NUMBERS = /^(?:(?:m|exclusiveM)(?:in|ax)imum|multipleOf)$/;

const takenTypes = (schema: JsonSchema) =>
  allowedValues(schema)?.map(typeOf) ?? (typesOf(schema).length > 0 ? typesOf(schema) : ANY_TYPE);

/** Whether a keyword has a say about any value that the schema takes. */
function binds(keyword: string, schema: JsonSchema): boolean {
  const types = NUMBERS.test(keyword)
    ? /number|integer/
    : /items$/i.test(keyword)
      ? /array/
      : /properties$/i.test(keyword)
        ? /object/
        : /string/;
  return keyword === "format" || takenTypes(schema).some((type) => types.test(type));
}

/** The tighter of `minimum` and `exclusiveMinimum`, or of their opposites, such that a greater pair is tighter. */
function boundOf(schema: JsonSchema, side: "Min" | "Max", isInteger: boolean): [limit: number, isOpen: number] {
  const sign = side === "Min" ? 1 : -1;
  const [closed, open] = [schema[`${side.toLowerCase()}imum`], schema[`exclusive${side}imum`]].map((limit) =>
    typeof limit === "number" ? sign * limit : -Infinity,
  ) as [number, number];
  if (isInteger) return [Math.max(Math.ceil(closed), Math.floor(open) + 1), 0];
  return open >= closed && open > -Infinity ? [open, 1] : [closed, 0];
}

function narrows(keyword: string, before: JsonSchema, after: JsonSchema): boolean {
  const [was, is] = [before[keyword], after[keyword]];
  if (is === undefined || !binds(keyword, before)) return false;
  if (keyword === "pattern" || keyword === "format") return true;
  if (keyword === "uniqueItems") return is === true;
  if (typeof is !== "number") return false;
  const isInteger = !takenTypes(before).includes("number");
  if (keyword === "multipleOf") return !Number.isInteger(Number(was ?? (isInteger ? 1 : Number.NaN)) / is);
  if (NUMBERS.test(keyword)) {
    const side = /min/i.test(keyword) ? "Min" : "Max";
    const [[old, wasOpen], [now, isOpen]] = [boundOf(before, side, isInteger), boundOf(after, side, isInteger)];
    return now > old || (now === old && isOpen > wasOpen);
  }
  return keyword.startsWith("min") ? is > Number(was ?? 0) : keyword.startsWith("max") && is < Number(was ?? Infinity);
}

class Walk {
  readonly changes: SchemaChange[] = [];

  constructor(readonly noun: string) {}

  #name = (path: string[]) => `the ${this.noun} ${quote(path.join(".").replaceAll(".[]", "[]"))}`;
  #note(isNarrower: boolean, path: string[], predicate: string, limit?: string): void {
    this.changes.push({ isNarrower, path, predicate, limit });
  }

  properties(before: JsonSchema, after: JsonSchema, path: string[]): void {
    const [olds, news] = [propertiesOf(before), propertiesOf(after)];
    const required = [before, after].flatMap((schema) => (Array.isArray(schema.required) ? schema.required : []));
    for (const key of new Set([...keysOf(olds, news), ...required.sort()])) {
      const [was, is, inner] = [getOwn(olds, key), getOwn(news, key), [...path, key]];
      const [wasRequired, required, name] = [isRequired(before, key), isRequired(after, key), this.#name(inner)];
      if (was && !is) this.#note(true, inner, `lost ${name}`);
      else if (required && !wasRequired)
        this.#note(true, inner, was || !is ? `now requires ${name}` : `gained ${name}, which is required`);
      else if (is && !was) this.#note(false, inner, `gained ${name}`);
      else if (wasRequired && !required) this.#note(false, inner, `no longer requires ${name}`);
      // An open object took this key before it had a schema of its own.
      const earlier =
        was ?? (before.additionalProperties === false ? undefined : asSchema(before.additionalProperties));
      if (earlier && is) this.value(earlier, is, inner);
    }
  }

  #values(before: JsonSchema, after: JsonSchema, path: string[]): void {
    const [was, is] = [allowedValues(before), allowedValues(after)];
    if (canonicalJson(was) === canonicalJson(is)) return;
    const name = this.#name(path);
    const shown = (values: unknown[]) => listed(values.map((value) => showValue(value, path.at(-1))));
    if (!is) {
      this.#note(false, path, `no longer limits ${name} to a list of values`);
      return;
    }
    if (!was) {
      this.#note(true, path, `now limits ${name} to ${shown(is)}`, "enum");
      return;
    }
    const lacking = (values: unknown[], others: unknown[]) => {
      const known = new Set(others.map(canonicalJson));
      return values.filter((value) => !known.has(canonicalJson(value)));
    };
    const [lost, gained] = [lacking(was, is), lacking(is, was)];
    if (lost.length > 0) this.#note(true, path, `no longer takes ${shown(lost)} for ${name}`, "enum");
    if (gained.length > 0) this.#note(false, path, `now also takes ${shown(gained)} for ${name}`);
    if (lost.length + gained.length === 0) this.#note(false, path, `lists the values of ${name} in another order`);
  }

  /** Each form that it took must fit one of the new forms. */
  #forms(before: JsonSchema, after: JsonSchema, path: string[]): void {
    const formsOf = (schema: JsonSchema): JsonSchema[] => {
      const { anyOf: _, ...shared } = schema;
      const types = typesOf(schema);
      return (
        branchesOf(schema)?.flatMap((branch) => formsOf({ ...shared, ...branch })) ??
        (types.length > 1 && !allowedValues(schema) ? types.map((type) => ({ ...schema, type })) : [schema])
      );
    };
    const news = formsOf(after);
    const narrower = formsOf(before).flatMap((form) => {
      const near = news.filter((other) => takenTypes(form).some((type) => takesType(typesOf(other), type)));
      const tries = near.map((other) =>
        valueChanges(form, other, path, this.noun).filter(({ isNarrower }) => isNarrower),
      );
      const predicate = `no longer takes the type ${listed([...new Set(takenTypes(form))])} for ${this.#name(path)}`;
      return tries.sort((a, b) => a.length - b.length)[0] ?? [{ isNarrower: true, path, predicate }];
    });
    this.changes.push(...narrower);
    this.#note(false, path, `changed the forms or the wording of ${this.#name(path)}`);
  }

  value(before: JsonSchema, after: JsonSchema, path: string[]): void {
    if (canonicalSchema(before) === canonicalSchema(after)) return;
    if (before.anyOf || after.anyOf) {
      this.#forms(before, after, path);
      return;
    }
    const name = this.#name(path);
    this.#values(before, after, path);
    this.properties(before, after, path);
    for (const keyword of keysOf(before, after)) {
      const [was, is] = [before[keyword], after[keyword]];
      if (
        /^(?:enum|const|properties|required)$/.test(keyword) ||
        canonicalSchema(was, keyword) === canonicalSchema(is, keyword)
      )
        continue;
      const what = `${quote(keyword)} of ${name}`;
      if (keyword === "type") {
        const [from, to] = [before, after].map((schema) => typesOf(schema).join(" or ") || "any");
        this.#note(
          !takenTypes(before).every((type) => takesType(typesOf(after), type)),
          path,
          `changed the type of ${name} from ${from} to ${to}`,
        );
      } else if (keyword === "description")
        this.#note(false, path, describeText(`the description of ${name}`, was as string, is as string));
      else if (keyword === "items" && binds(keyword, before) && is)
        this.value(asSchema(was), asSchema(is), [...path, "[]"]);
      else if (keyword === "additionalProperties" && was !== false && isRecord(is))
        this.value(asSchema(was), is, [...path, "*"]);
      else if (keyword === "additionalProperties" && is === false)
        this.#note(binds(keyword, before), path, `no longer takes other keys in ${name}`);
      else {
        const isData = keyword === "default" || keyword === "examples";
        const show = (value: unknown) => showValue(value, isData ? path.at(-1) : "");
        this.#note(!isData && narrows(keyword, before, after), path, describeChange(what, was, is, show), keyword);
      }
    }
  }
}

export function valueChanges(before: JsonSchema, after: JsonSchema, path: string[], noun: string): SchemaChange[] {
  const walk = new Walk(noun);
  walk.value(before, after, path);
  if (walk.changes.length > 0 || canonicalSchema(before) === canonicalSchema(after)) return walk.changes;
  return [{ isNarrower: false, path, predicate: `changed the schema of the ${noun} ${quote(path.join("."))}` }];
}

export function parameterChanges(before: JsonSchema, after: JsonSchema): SchemaChange[] {
  const walk = new Walk("parameter");
  walk.properties(before, after, []);
  const told = new Set(walk.changes.map(({ path }) => path[0]));
  const untold = Object.entries(propertiesOf(after)).filter(([name]) => !told.has(name));
  return [
    ...walk.changes,
    ...untold.flatMap(([name, schema]) =>
      valueChanges(asSchema(propertiesOf(before)[name]), schema, [name], "parameter"),
    ),
  ];
}
