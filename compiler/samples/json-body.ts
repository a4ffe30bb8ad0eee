// A JSON body, with a parameter for each of its values.
import { isUnsafeInteger, parseKeepingSpelling, SpelledNumber } from "../../runtime/core/json/exact-numbers.js";
import type { Fields } from "../../runtime/core/json/value.js";
import { isCredential } from "./credentials.js";
import { inputMark, isMarked, templateOf, wholeInput } from "./marks.js";
import { isAwkwardKey, isBranch, looksLikeVariable, type Parameters, schemaOf, type Use } from "./parameters.js";
import { blankIn } from "./sample.js";

/** Starts a string that stands for a mark with no quotes around it. */
const BARE = "\ufdd2";
/** An object below this depth is one parameter. */
const DEEPEST_FIELD = 3;
/** No model could fill in more. A larger body is one parameter or, if it cannot be, is sent as it is. */
const MOST_VALUES = 300;

/** Marked text that is sent as a JSON string, or with `isBare` as it is. */
class Text {
  constructor(
    readonly text: string,
    readonly isBare = false,
  ) {}
}
/** The name of the parameter that gives a whole value. */
class Argument {
  constructor(readonly name: string) {}
}

/** An object or a list, or else undefined. */
export function readJson(text: string): object | undefined {
  const quoted = text.replace(/"(?:[^"\\]|\\.)*"|[\ufdd0\ufdd1][^\ufdd2]*\ufdd2/g, (found) =>
    found.startsWith('"') ? found : JSON.stringify(BARE + found),
  );
  try {
    const value = parseKeepingSpelling(quoted);
    return Array.isArray(value) || isBranch(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const isTree = (value: unknown): value is Fields =>
  Array.isArray(value) || (isBranch(value) && !(value instanceof Text || value instanceof Argument));

function mapped(tree: object, change: (value: unknown, key: string) => unknown): unknown {
  return Array.isArray(tree)
    ? tree.map((item) => change(item, ""))
    : Object.fromEntries(Object.entries(tree).map(([key, value]) => [key, change(value, key)]));
}

function holds(value: unknown, test: (value: unknown, key: string) => boolean, key = ""): boolean {
  return test(value, key) || (isTree(value) && Object.entries(value).some(([name, inner]) => holds(inner, test, name)));
}

const asConstant = (value: unknown): unknown =>
  isTree(value) ? mapped(value, asConstant) : typeof value === "string" ? new Text(value) : value;

const countOf = (value: unknown): number =>
  isTree(value) ? Object.values(value).reduce((sum: number, inner) => sum + countOf(inner), 0) : 1;

export class JsonBody {
  constructor(
    readonly parameters: Parameters,
    readonly use: Use,
  ) {}

  #withoutCredentials(value: unknown, name: string): unknown {
    const { credentials } = this.parameters;
    if (isTree(value)) {
      // As in { "name": "DB_PASSWORD", "value": "..." } and { "password": { "value": "..." } }.
      const owner = [value.name, value.key, name].find(
        (label) => typeof label === "string" && isCredential(label, "?", "body"),
      ) as string | undefined;
      return mapped(value, (inner, key) => this.#withoutCredentials(inner, (key === "value" && owner) || key || name));
    }
    const isNumber = typeof value === "number" || value instanceof SpelledNumber;
    if (!isNumber && typeof value !== "string") return value;
    const stated = value instanceof SpelledNumber ? value.text : String(value);
    if (isNumber && stated.length < 3) return value;
    const isBare = isNumber || stated.startsWith(BARE);
    const text = this.parameters.withSecretInputs(credentials.inField(name, stated.replace(/^\ufdd2/, ""), "body"));
    return isMarked(text) || looksLikeVariable(text) ? new Text(text, isBare) : value;
  }

  #withParameters(value: unknown, path: string[]): unknown {
    const facts = { place: "body", use: this.use };
    if (value instanceof Text) {
      const label = wholeInput(value.text);
      if (label === undefined) return value;
      return new Argument(this.parameters.input(label, { ...facts, wire: path.join("_") }, value.isBare));
    }
    const isLarge = countOf(value) > MOST_VALUES;
    const isFields =
      isTree(value) && !Array.isArray(value) && path.length < DEEPEST_FIELD && Object.keys(value).length <= MOST_VALUES;
    // A default keeps neither a variable nor the digits of a big integer.
    const isWhole = !holds(
      value,
      (inner, key) =>
        inner instanceof Text ||
        isMarked(key) ||
        (inner instanceof SpelledNumber && inner !== value && isUnsafeInteger(inner.text)) ||
        (inner !== value && typeof inner === "string" && blankIn(inner) !== undefined),
    );
    if (isLarge && (!isWhole || !schemaOf(value)) && !isFields) return asConstant(value);
    if (isTree(value) && (!isWhole || !schemaOf(value) || (isFields && !Object.keys(value).some(isAwkwardKey))))
      return mapped(value, (inner, key) => this.#withParameters(inner, key ? [...path, key] : path));
    return value === null ? value : new Argument(this.parameters.declare(path.join("_") || "body", value, facts));
  }

  #asTree(value: unknown): unknown {
    if (value instanceof Argument) return `{{${value.name}}}`;
    if (value instanceof Text) return this.parameters.template(value.text, { place: "body", use: this.use });
    return isTree(value) ? mapped(value, (inner) => this.#asTree(inner)) : value;
  }

  #asText(value: unknown): string {
    if (value instanceof Argument) return inputMark(`\0${value.name}`);
    if (value instanceof Text) return value.isBare ? value.text : JSON.stringify(value.text);
    if (!isTree(value)) return JSON.stringify(value);
    if (Array.isArray(value)) return `[${value.map((item) => this.#asText(item)).join(",")}]`;
    const fields = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}:${this.#asText(inner)}`);
    return `{${fields.join(",")}}`;
  }

  /**
   * The keys of `execution` that send it. `fixed` fields stay as they are. What a YAML tree cannot say, or must not
   * be labelled as JSON, is written as text.
   */
  write(json: object, { asText = false, fixed = {} }: { asText?: boolean; fixed?: Record<string, string> }): Fields {
    const { credentials } = this.parameters;
    const constants = mapped(fixed, (text) => new Text(credentials.within(text as string))) as Fields;
    const clean = this.#withoutCredentials(json, "");
    const tree =
      Object.keys(fixed).length === 0
        ? this.#withParameters(clean, [])
        : { ...constants, ...(mapped(clean as Fields, (inner) => this.#withParameters(inner, [])) as Fields) };
    if (!asText && !holds(tree, (inner, key) => isAwkwardKey(key) || (inner instanceof Text && inner.isBare)))
      return { body: this.#asTree(tree) };
    // Text has no way to leave a field out.
    const sent = (name: string) => {
      const schema = this.parameters.declared[name] as Fields;
      if (!("default" in schema)) schema.required = true;
      return name;
    };
    const body = templateOf(this.#asText(tree), (label) =>
      label.startsWith("\0")
        ? `json ${sent(label.slice(1))}`
        : this.parameters.input(label, { place: "body", use: "default" }),
    );
    return { body_type: "text", body };
  }
}
