// Many clients give `structuredContent` to their model, so it must keep to the budget as the text does. It must also
// fit the output schema that was listed, and say that it was cut.
import type { JsonSchema } from "../../core/api.js";
import { type Fields, isRecord } from "../../core/json/value.js";
import { cutText, cutTextAtStart } from "../../result/text-cut.js";

/** Lists are cut long before texts are, so that names and ids stay whole. */
const CHARS_FOR_AN_ITEM = 200;

/** The output schema as it is listed. It changes only if it leaves a result no way to say `truncated`. */
export function allowingCut(schema: JsonSchema): JsonSchema {
  const types = [schema.type ?? "object"].flat();
  if (!types.includes("object")) {
    // Keywords for objects say nothing about a list or a text, so these describe only the cut form.
    const canBeLong = types.includes("array") || types.includes("string");
    const cutForm = { properties: { truncated: { const: true } }, required: ["truncated"] };
    return canBeLong ? { ...schema, type: [...types, "object"], ...cutForm } : schema;
  }
  if ((schema.additionalProperties ?? schema.unevaluatedProperties ?? true) === true) return schema;
  const truncated = { description: "True if lists or texts were cut to fit." };
  return { ...schema, properties: { truncated, ...(schema.properties as Fields | undefined) } };
}

/** Each text is cut to `chars`, and each list in proportion. It stops reading once the copy is sure to exceed `room`. */
function copyWithin(data: Fields, chars: number, room: number, keepsEnd: boolean): Fields | undefined {
  let left = room;
  const items = Math.floor(chars / CHARS_FOR_AN_ITEM);
  const copy = (value: unknown): unknown => {
    left -= typeof value === "string" ? Math.min(value.length, chars) + 2 : 1;
    if (left < 0) return null;
    if (typeof value === "string") return (keepsEnd ? cutTextAtStart : cutText)(value, chars);
    if (Array.isArray(value))
      return (keepsEnd ? value.slice(Math.max(0, value.length - items)) : value.slice(0, items)).map(copy);
    if (!isRecord(value)) return value;
    const keys = Object.keys(value);
    left -= keys.length;
    return left < 0 ? null : Object.fromEntries(keys.map((key) => [key, copy(value[key])]));
  };
  const isWholeStream = data.complete === true && Array.isArray(data.items);
  const cut = { ...(copy(data) as Fields), ...(isWholeStream && { complete: false }), truncated: true };
  return left >= 0 && JSON.stringify(cut).length <= room ? cut : undefined;
}

/** The object with all its keys, and as much of its lists and texts as fits. Nothing if its keys alone are too many. */
export function cutObject(data: Fields, room: number, keepsEnd = false): Fields | undefined {
  let best: Fields | undefined;
  for (let low = 1, high = room * CHARS_FOR_AN_ITEM; low <= high; ) {
    const chars = Math.floor((low + high) / 2);
    const cut = copyWithin(data, chars, room, keepsEnd);
    if (cut) [best, low] = [cut, chars + 1];
    else high = chars - 1;
  }
  return best;
}
