import type { ScalarType } from "./shape.js";

const NAMES: Record<ScalarType, string> = {
  text: `string substring substringBefore substringAfter uppercase lowercase trim pad join replace base64encode base64decode
    base64text encodeUrl encodeUrlComponent decodeUrl decodeUrlComponent formatNumber formatBase fromMillis now type`,
  number: "count length number abs floor ceil round power sqrt sum max min average toMillis millis random",
  boolean: "exists not boolean contains",
};

/** The built-in functions that give one type of value, if they give any. */
export const RESULT_TYPES: ReadonlyMap<string, ScalarType> = new Map(
  Object.entries(NAMES).flatMap(([type, names]) =>
    names.split(/\s+/).map((name) => [name, type as ScalarType] as const),
  ),
);
