// Base64 tells a model nothing and fills its budget. So binary data is taken out of a result's text, and travels
// beside it if the API can carry it.

import type { InvokeResult } from "../../core/api.js";
import { base64Of, binaryStringOf, fromBase64 } from "../../core/bytes.js";
import { type Fields, isRecord } from "../../core/json/value.js";
import { type Binary, binariesIn, mayHoldBinary } from "../../result/binaries.js";
import { refit, styleOf } from "../../result/refit.js";

export interface Attachment {
  mimeType: string;
  base64: string;
}

/** What an API can carry in one result. */
export interface Carrier {
  types: RegExp;
  mostChars: number;
}

export interface ModelResult {
  ok: boolean;
  text: string;
  attachments: Attachment[];
  /** What the text stands for, uncut. */
  data?: unknown;
}

export interface PicturesOption {
  /** `false` gives a short note in place of each picture, for a model or an API that takes only text. */
  pictures?: boolean | undefined;
}

/** What both Anthropic and OpenAI take. The size is Anthropic's limit, which is the lower one. */
export const PICTURES: Carrier = { types: /^image\/(?:png|jpeg|gif|webp)$/, mostChars: 5 * 1024 * 1024 };

export const picturesIf = (options: PicturesOption | undefined, carrier = PICTURES) =>
  options?.pictures === false ? undefined : carrier;

export const dataUrl = ({ mimeType, base64 }: Attachment) => `data:${mimeType};base64,${base64}`;

const MOST_ATTACHMENTS = 20;
/** A model can copy this much into another call, as it would a key or a signature. */
const MOST_INLINE_CHARS = 1_000;

const SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^GIF8[79]a/, "image/gif"],
  [/^RIFF.{4}WEBP/s, "image/webp"],
];

/** A provider refuses the whole request over a picture whose label is wrong, so its first bytes decide. */
function typeOf(bytes: Uint8Array, label: string): string {
  const start = binaryStringOf(bytes.subarray(0, 12));
  return SIGNATURES.find(([signature]) => signature.test(start))?.[1] ?? label.replace(/;.*/s, "").trim().toLowerCase();
}

/** Leaves a note in place of each base64 that it takes. */
function takeOut(binaries: readonly Binary[], carrier: Carrier | undefined): Map<Fields, Attachment> {
  const attachments = new Map<Fields, Attachment>();
  let room = carrier?.mostChars ?? 0;
  for (const binary of binaries) {
    const { holder, key } = binary;
    const bytes = fromBase64(binary.base64);
    const mimeType = typeOf(bytes, binary.mimeType);
    const base64 = base64Of(bytes);
    const isTaken = carrier?.types.test(mimeType) && bytes.length > 0 && !/[^\w+/=\s-]/.test(binary.base64);
    if (isTaken && base64.length <= room && attachments.size < MOST_ATTACHMENTS) {
      room -= base64.length;
      holder[key] = `[${bytes.length} bytes, in attachment ${attachments.set(holder, { mimeType, base64 }).size}]`;
    } else if (binary.base64.length > MOST_INLINE_CHARS || mimeType.startsWith("image/")) {
      holder[key] =
        `[${bytes.length} bytes, left out: ${isTaken ? "too much to attach" : "they cannot be shown here"}]`;
    }
  }
  return attachments;
}

/** Whether the text only tells of the data. A page that was cut is not that: it keeps its shape, with a new cursor. */
export const hasLostShape = (text: string, json: string) => text !== json && JSON.parse(text)?.truncated === true;

/** What `text` would be if its tables were objects. */
export function textOfObjects(result: InvokeResult & { ok: true }, data: unknown, json: string, text: string): string {
  return styleOf(result)?.as ? refit(result, data, json, true) : text;
}

/** The items that a cut page leaves out come again with the next page, and so do their pictures. */
function partGiven(data: unknown, json: string, text: string): unknown {
  if (text === json || !isRecord(data) || !Array.isArray(data.items)) return data;
  const { items, truncated } = JSON.parse(text);
  return Array.isArray(items) && !truncated ? { ...data, items: data.items.slice(0, items.length) } : data;
}

/** A result with the binary data in it attached, or else described. */
export function splitBinary(result: InvokeResult, carrier: Carrier | undefined): ModelResult {
  if (!result.ok) return { ok: false, text: result.text, attachments: [] };
  const json = JSON.stringify(result.data);
  if (!mayHoldBinary(json)) return { ...result, attachments: [] };
  const data: unknown = JSON.parse(json);
  const taken = takeOut(binariesIn(data), carrier);
  const rest = JSON.stringify(data);
  if (rest === json) return { ...result, attachments: [] };
  const text = refit(result, data, rest);
  const attachments = binariesIn(partGiven(data, rest, textOfObjects(result, data, rest, text))).flatMap(
    ({ holder }) => taken.get(holder) ?? [],
  );
  return { ok: true, text, attachments, data };
}
