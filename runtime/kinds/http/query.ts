import { isRecord } from "../../core/json/value.js";
import type { ArrayStyle } from "../../plan/http.js";
import { toText } from "../../templates/helpers.js";
import { FileValue } from "../../templates/value-tree.js";

const SEPARATORS = { comma: ",", space: "%20", pipe: "%7C" };

/** Flattens a value to named leaves: an array repeats its key, and an object nests it in brackets. */
export function forEachLeaf(
  key: string,
  value: unknown,
  style: ArrayStyle | undefined,
  visit: (key: string, leaf: unknown) => void,
): void {
  if (Array.isArray(value)) {
    // Without an index, the fields of neighbouring items could not be told apart.
    const indexed = value.some((item) => typeof item === "object" && item !== null && !(item instanceof FileValue));
    if (!indexed && style && style !== "brackets") {
      if (value.length > 0) visit(key, value);
    } else
      for (const [index, item] of value.entries())
        forEachLeaf(indexed ? `${key}[${index}]` : style ? `${key}[]` : key, item, style, visit);
  } else if (isRecord(value) && !(value instanceof FileValue)) {
    for (const [field, inner] of Object.entries(value)) forEachLeaf(`${key}[${field}]`, inner, style, visit);
  } else visit(key, value);
}

/** Adds a value's encoded pairs. Throws on broken Unicode. */
export function appendPairs(pairs: string[], key: string, value: unknown, style?: ArrayStyle): void {
  const encode = (leaf: unknown) => encodeURIComponent(toText(leaf));
  forEachLeaf(key, value, style, (name, leaf) => {
    pairs.push(
      `${encodeURIComponent(name)}=${Array.isArray(leaf) ? leaf.map(encode).join(SEPARATORS[style as "comma"]) : encode(leaf)}`,
    );
  });
}

export function splitPath(path: string): [pathname: string, pairs: string[]] {
  const start = path.indexOf("?");
  return start < 0
    ? [path, []]
    : [
        path.slice(0, start),
        path
          .slice(start + 1)
          .split("&")
          .filter(Boolean),
      ];
}

export function joinPath(pathname: string, pairs: readonly string[]): string {
  return pairs.length > 0 ? `${pathname}?${pairs.join("&")}` : pathname;
}
