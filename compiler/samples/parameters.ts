// A sample's values as typed parameters.
import { isUnsafeInteger, SpelledNumber } from "../../runtime/core/json/exact-numbers.js";
import { compact, type Fields, isRecord } from "../../runtime/core/json/value.js";
import { claim, parameterName } from "../importing/names.js";
import { type Credentials, isCredential, withoutCredentials } from "./credentials.js";
import { inputMark, isMarked, replaceInputs, templateOf, wholeInput } from "./marks.js";
import { blankIn, type Field } from "./sample.js";

/** What a value is to its parameter: a default, or an example for one that must or may be given. */
export type Use = "default" | "required" | "optional";

interface Facts {
  place: string;
  use: Use;
  description?: string | undefined;
  /** The name of the field that it is the whole value of. */
  wire?: string;
  /** It stands in XML, where the runtime escapes it. */
  isXml?: boolean;
}

/** The compiler would take it for a variable that is not read. */
export const looksLikeVariable = (value: unknown) => /\$\{[A-Z_]/.test(JSON.stringify(value));
const TYPE_BLANKS: Record<string, string> = {
  integer: "integer",
  long: "integer",
  number: "number",
  double: "number",
  float: "number",
  boolean: "boolean",
};

function typeOf(value: unknown): string {
  if (value instanceof SpelledNumber) return isUnsafeInteger(value.text) ? "integer" : "number";
  return Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : value === null ? "null" : typeof value;
}

/** Undefined if no one schema fits, as for a list of mixed items. An object is left open. */
export function schemaOf(value: unknown): Fields | undefined {
  const type = typeOf(value);
  if (!Array.isArray(value)) return type === "null" ? undefined : { type };
  const types = new Set(value.map(typeOf));
  if (types.has("number")) types.delete("integer");
  const [only = "string"] = types;
  const items = only === "array" ? schemaOf(value.flat()) : only === "null" ? undefined : { type: only };
  return types.size > 1 || !items ? undefined : { type, items };
}

/** Text is taken for a number or a flag only if that is sent with the same spelling. */
function typed(text: string): unknown {
  if (text === "true" || text === "false") return text === "true";
  return /^-?\d{1,15}(?:\.\d+)?$/.test(text) && String(Number(text)) === text ? Number(text) : text;
}

export class Parameters {
  readonly declared: Fields = {};
  readonly #taken: Set<string>;
  readonly #byInput = new Map<string, string>();

  constructor(readonly credentials: Credentials) {
    this.#taken = new Set(credentials.variables.keys());
  }

  /** Gives the parameter's name. Without a value, it has no default. */
  declare(wire: string, value: unknown, { place, use, description }: Facts): string {
    const wanted = parameterName(wire);
    const name = claim(this.#taken, wanted, `${place}_${wanted}`);
    const blank = typeof value === "string" ? blankIn(value) : undefined;
    const known = blank === undefined ? value : undefined;
    const isDefault = use === "default" && known !== undefined;
    this.declared[name] = compact({
      ...(known === undefined ? { type: TYPE_BLANKS[blank ?? ""] ?? "string" } : schemaOf(known)),
      required: (use !== "optional" && !isDefault) || undefined,
      default: isDefault ? known : undefined,
      description: description || undefined,
      examples: isDefault || known === undefined || known === "" ? undefined : [known],
    });
    return name;
  }

  /** The parameter of an input, which is one however often it is used. In JSON, quotes say whether it is text. */
  input(label: string, facts: Facts, isBare = false): string {
    const known = this.#byInput.get(label);
    if (known) return known;
    const { value, description = facts.description, isExample, isPerCall } = this.credentials.inputOf(label) ?? {};
    const use = facts.use === "optional" ? facts.use : isExample ? "required" : "default";
    const isTyped = isBare || (facts.place === "query" && facts.wire !== undefined && !isExample);
    const sample = !value || looksLikeVariable(value) ? undefined : isTyped ? typed(value) : value;
    const name = this.declare((isPerCall && facts.wire) || label, sample, { ...facts, use, description });
    if (isBare && sample === undefined) {
      const { type: _, ...rest } = this.declared[name] as Fields;
      this.declared[name] = { anyOf: ["number", "boolean", "object", "string"].map((type) => ({ type })), ...rest };
    }
    if (use !== "optional" && !isPerCall) this.#byInput.set(label, name);
    return name;
  }

  withSecretInputs(text: string): string {
    const { credentials } = this;
    return replaceInputs(text, (label) =>
      credentials.isSecretInput(label) ? credentials.setting(label) : inputMark(label),
    );
  }

  /** Marked text as a template. The sample puts its inputs in as they are, so they may hold a query's syntax. */
  template(text: string, facts: Facts): string {
    const marked = this.withSecretInputs(text);
    const own = wholeInput(marked) === undefined ? { place: facts.place, use: "default" as const } : facts;
    return templateOf(marked, (label, before) => {
      const operator = facts.place === "body" ? /[=~]\s*["']?$/ : /[=~]\s*$/;
      const isEscaped = facts.place === "path" || (facts.isXml && /<[^<>]*$/.test(before.slice(-2_000)));
      const followsOperator = !isEscaped && operator.test(before.slice(-200));
      const hasSlashes = facts.place === "path" && this.credentials.inputOf(label)?.value?.includes("/");
      return `${followsOperator ? "verbatim " : hasSlashes ? "segments " : ""}${this.input(label, own)}`;
    });
  }

  /** What stands for the fields of a query or a form that have one name. */
  field(fields: Field[], place: string, use: Use): unknown {
    const sent = fields.filter(({ isOff }) => !isOff);
    const shown = sent.length > 0 ? sent : fields.slice(0, 1);
    const [{ name, value: first, description }] = shown as [Field];
    const facts = { place, use: sent.length > 0 ? use : "optional", description, wire: name } as const;
    // A credential that is turned off is no business of the model's.
    if (sent.length === 0 && (isCredential(name, first || "?", place) || withoutCredentials(first) !== first))
      return undefined;
    if (sent.length === 0 && (isMarked(first) || looksLikeVariable(first)))
      return `{{${this.declare(name, undefined, facts)}}}`;
    const values = shown.map(({ value }) => this.withSecretInputs(this.credentials.inField(name, value, place)));
    if (values.some((value) => isMarked(value) || looksLikeVariable(value))) {
      const templates = values.map((value) => this.template(value, facts));
      return templates.length > 1 ? templates : templates[0];
    }
    const list = schemaOf(values.map(typed)) ? values.map(typed) : values;
    return `{{${this.declare(name, list.length > 1 || name.endsWith("[]") ? list : list[0], facts)}}}`;
  }

  fields(fields: Field[], place: string, use: Use): Fields {
    const entries = [...byName(fields)].map(([name, group]) => [name, this.field(group, place, use)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
}

export function byName(fields: Field[]): Map<string, Field[]> {
  const groups = new Map<string, Field[]>();
  for (const field of fields) groups.get(field.name)?.push(field) ?? groups.set(field.name, [field]);
  return groups;
}

/** The compiler would read this key as more than a name. */
export const isAwkwardKey = (key: string) =>
  isMarked(key) || /\{\{|\$\{\w|^\$(?:exp|expression|exprs?|file)$|^<<$/i.test(key);

export const isBranch = (value: unknown): value is Fields => isRecord(value) && !(value instanceof SpelledNumber);
