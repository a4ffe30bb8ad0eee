// Reads from a validation error which fields are at fault, and what is said of each.
import { type Fields, isRecord } from "../core/json/value.js";

const DEEPEST = 12;
/** A longer text would crowd out the names. */
const LONGEST_REMARK = 300;
/** Holds errors, and is no field itself. */
const ERRORS_KEY = /errors?$|^details?$|violations$|^invalid|^validation|^(?:fields|issues|problems|messages)$/i;
const PLACE_KEY =
  /^(?:loc|location|source|target|name|key|attr|attribute|pointer|param|parameter|(?:field|property|param|parameter|member)s?_?(?:names?)?|\w*path)$/i;
/** In an error about the whole request, only these name a field: its `name` or `path` is its own. */
const FIELD_KEY = /^(?:param|parameter|field|property)(?:_?name)?$/i;
/** The most telling first. */
const REMARK_KEYS = [/message$|^msg$/i, /^(?:detail|description|reason|error|issue|title)$/i, /code$|^type$/i];

const isScalar = (value: unknown) => typeof value === "string" || typeof value === "number";
const isTextList = (value: unknown): value is string[] =>
  Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === "string");

function remarkOf(error: Fields, keys = REMARK_KEYS): string | undefined {
  const texts = Object.entries(error).filter(([, value]) => typeof value === "string");
  for (const wanted of keys) {
    const found = texts.find(([key]) => wanted.test(key));
    if (found) return found[1] as string;
  }
  return undefined;
}

/** A name, a path as a list, or an object such as JSON:API's `source`. */
function placeOf(error: Fields, placeKey = PLACE_KEY): string {
  const places = Object.entries(error).flatMap(([key, value]) => {
    if (!placeKey.test(key)) return [];
    const steps = isRecord(value) ? Object.values(value) : [value].flat();
    return steps.every(isScalar) ? steps.join(".") : [];
  });
  return places.filter((place) => place !== "" && place.length <= LONGEST_REMARK).join(" ");
}

/** What a value stands in. The body itself is one error, as is the object under the key `error`. */
type Under = "list" | "error" | "field";

/** The places at fault, by what is said of them. */
export function fieldErrorsIn(body: unknown): Map<string, Set<string>> {
  const found = new Map<string, Set<string>>();
  const note = (path: string[], text = "") => {
    const remark = text.length > LONGEST_REMARK ? "…" : text;
    if (path.length > 0) found.set(remark, (found.get(remark) ?? new Set()).add(path.join(".")));
  };
  const visit = (value: unknown, path: string[], isInErrors: boolean, depth: number, under: Under): void => {
    const isItem = under === "list";
    if (depth > DEEPEST) return;
    if (typeof value === "string") {
      if (isInErrors) note(path, value);
    } else if (isTextList(value)) {
      if (isInErrors || value.every((text) => text.includes(" "))) note(path, value.join(" "));
    } else if (Array.isArray(value)) {
      for (const item of value) visit(item, path, isInErrors, depth + 1, "list");
    } else if (isRecord(value)) {
      const remark = remarkOf(value);
      const place = isItem && (isInErrors || remark !== undefined) ? placeOf(value) : "";
      const standsForField =
        isInErrors && path.length > 0 && remarkOf(value, REMARK_KEYS.slice(0, isItem ? 3 : 1)) !== undefined;
      const isError = place !== "" || standsForField;
      const own = place ? [...path, place] : path;
      if (isError) note(own, remark);
      // The texts of such an error are its code, its message and its links, and no remarks on fields of those names.
      const isGeneral = !isError && remark !== undefined && under !== "field";
      const field = isGeneral ? placeOf(value, FIELD_KEY) : "";
      if (field) note([...path, field], remark);
      for (const [key, inner] of Object.entries(value)) {
        if (isGeneral && typeof inner === "string") continue;
        // Where errors are listed by field, a field may itself be called "details".
        const holdsErrors = ERRORS_KEY.test(key) && !(isTextList(inner) && !/^errors?$/i.test(key));
        if (holdsErrors || (isError && key === "children"))
          visit(inner, own, true, depth + 1, /^error$/i.test(key) ? "error" : "field");
        else if (!isError) visit(inner, [...path, key], isInErrors, depth + 1, "field");
      }
    }
  };
  visit(body, [], false, 0, "error");
  return found;
}
