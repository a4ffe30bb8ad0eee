// Base64 tells a model nothing and fills its budget. So binary data is taken out of a result's text, and travels
// beside it if the API can carry it.
import type { InvokeResult } from "../../core/api.js";
import { type Fields, isRecord } from "../../core/json/value.js";
import { fitResult } from "../../result/budget.js";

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
/** Enough for one note, with a name beside it. */
const ROOM_FOR_A_NOTE = 150;

const SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^GIF8[79]a/, "image/gif"],
  [/^RIFF.{4}WEBP/s, "image/webp"],
];

type Binary = Fields & { mime_type: string; base64: string };

const isBinary = (value: unknown): value is Binary =>
  isRecord(value) && typeof value.mime_type === "string" && typeof value.base64 === "string" && value.base64 !== "";

/** In the order of the text. It keeps its own stack, as a result may be nested deeply. */
function binariesIn(data: unknown): Binary[] {
  const found: Binary[] = [];
  const pending = [data];
  while (pending.length > 0) {
    const value = pending.pop();
    if (isBinary(value)) found.push(value);
    if (typeof value === "object" && value !== null)
      for (const inner of Object.values(value).reverse()) pending.push(inner);
  }
  return found;
}

/** A provider refuses the whole request over a picture whose label is wrong, so its first bytes decide. */
function typeOf(bytes: Buffer, label: string): string {
  const start = bytes.toString("latin1", 0, 12);
  return SIGNATURES.find(([signature]) => signature.test(start))?.[1] ?? label.replace(/;.*/s, "").trim().toLowerCase();
}

/** Leaves a note in each `base64` that it takes. */
function takeOut(binaries: readonly Binary[], carrier: Carrier | undefined): Attachment[] {
  const attachments: Attachment[] = [];
  let room = carrier?.mostChars ?? 0;
  for (const binary of binaries) {
    const bytes = Buffer.from(binary.base64, "base64");
    const mimeType = typeOf(bytes, binary.mime_type);
    const base64 = bytes.toString("base64");
    const isTaken = carrier?.types.test(mimeType) && bytes.length > 0 && !/[^\w+/=\s-]/.test(binary.base64);
    if (isTaken && base64.length <= room && attachments.length < MOST_ATTACHMENTS) {
      room -= base64.length;
      binary.base64 = `[${bytes.length} bytes, in attachment ${attachments.push({ mimeType, base64 })}]`;
    } else if (binary.base64.length > MOST_INLINE_CHARS || mimeType.startsWith("image/")) {
      binary.base64 = `[${bytes.length} bytes, left out: ${isTaken ? "too much to attach" : "they cannot be shown here"}]`;
    }
  }
  return attachments;
}

/** Whether the text only tells of the data. A page that was cut is not that: it keeps its shape, with a new cursor. */
export const hasLostShape = (text: string, json: string) => text !== json && JSON.parse(text)?.truncated === true;

/** A result with each `{mime_type, base64}` in it attached, or else described. */
export function splitBinary(result: InvokeResult, carrier: Carrier | undefined): ModelResult {
  if (!result.ok) return { ok: false, text: result.text, attachments: [] };
  const { ok, text } = result;
  const json = JSON.stringify(result.data);
  if (!json.includes('"base64":')) return { ...result, attachments: [] };
  const split = (source: string) => {
    const data: unknown = JSON.parse(source);
    const binaries = binariesIn(data);
    const attachments = takeOut(binaries, carrier);
    return { data, attachments, rest: JSON.stringify(data), count: binaries.length };
  };
  const whole = split(json);
  if (whole.rest === json) return { ...result, attachments: [] };
  // The result does not tell its budget, but its text is known to be within it.
  const room =
    text === json ? Infinity : Math.max(text.length, Math.min(whole.count, MOST_ATTACHMENTS) * ROOM_FOR_A_NOTE);
  const { data, attachments, rest } = whole.rest.length <= room || hasLostShape(text, json) ? whole : split(text);
  return { ok, text: fitResult(data, rest, room), attachments, data };
}
