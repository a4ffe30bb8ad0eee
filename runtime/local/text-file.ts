// A file's bytes as text, and back again with no byte changed that an edit did not touch.
import { isUtf8 } from "node:buffer";
import { windows1252fromString } from "@exodus/bytes/single-byte.js";
import { markedEncoding, textOf } from "../core/text.js";

export interface TextFile {
  /** What a reader sees. */
  text: string;
  /** What is edited. It differs from `text` only in damaged Unicode, where it keeps what `text` has as U+FFFD. */
  stored: string;
  /** Other text in the form of `stored`; undefined if this file cannot hold it. */
  asStored(text: string): string | undefined;
  encode(stored: string): Buffer;
}

const CONTROL_CHARACTER = /[^\P{Cc}\t\n\v\f\r\x80-\x9f]/u;

const asItIs = (text: string) => text;
const bytewise = (text: string) => Buffer.from(text).toString("latin1");
const countOf = (pattern: RegExp, text: string) => text.match(pattern)?.length ?? 0;

function utf8File(bytes: Buffer, mark: string): TextFile {
  const text = textOf(bytes);
  return { text, stored: text, asStored: asItIs, encode: (changed) => Buffer.from(mark + changed) };
}

function utf16File(bytes: Buffer, isBigEndian: boolean): TextFile | undefined {
  const text = textOf(bytes);
  // The mark of UTF-32 is that of UTF-16 and a zero.
  if (bytes.length % 2 !== 0 || text.startsWith("\0")) return undefined;
  const ordered = (buffer: Buffer) => (isBigEndian ? Buffer.from(buffer).swap16() : buffer);
  return {
    text,
    stored: ordered(bytes).toString("utf16le", 2),
    asStored: asItIs,
    encode: (changed) => ordered(Buffer.from(`\ufeff${changed}`, "utf16le")),
  };
}

/** Windows-1252 gives every byte back as it was, whichever encoding this really is. */
function legacyFile(bytes: Buffer, holdsUtf8: boolean): TextFile {
  const text = textOf(bytes, "windows-1252");
  const hasLetters = /[\xc0-\xfe]/.test(text);
  // The file may be Latin-1, which lacks the euro sign, or, with no letter to go by, something else again.
  const fits = (character: string) =>
    character < "\x80" || (!holdsUtf8 && ((hasLetters && /[\xa0-\xff]/.test(character)) || text.includes(character)));
  return {
    text,
    stored: text,
    asStored: (other) => ([...new Set(other)].every(fits) ? other : undefined),
    encode: (changed) => Buffer.from(windows1252fromString(changed)),
  };
}

/** Bytes that are not UTF-8 are strays in it if it is marked, or has as many sound characters beyond ASCII. */
function damagedOrLegacyFile(bytes: Buffer, isMarked: boolean): TextFile | undefined {
  const [text, stored] = [textOf(bytes), bytes.toString("latin1")];
  if (CONTROL_CHARACTER.test(stored)) return undefined;
  const strays = countOf(/\ufffd/g, text) - countOf(/\xef\xbf\xbd/g, stored);
  const sound = countOf(/\P{ASCII}/gu, text) - strays;
  if (!isMarked && sound < strays) return legacyFile(bytes, sound > 0);
  return { text, stored, asStored: bytewise, encode: (changed) => Buffer.from(changed, "latin1") };
}

/** Undefined for a binary file. */
export function decodeTextFile(bytes: Buffer): TextFile | undefined {
  const marked = markedEncoding(bytes);
  if (marked === "utf-16le" || marked === "utf-16be") return utf16File(bytes, marked === "utf-16be");
  if (bytes.includes(0)) return undefined;
  return isUtf8(bytes) ? utf8File(bytes, marked ? "\ufeff" : "") : damagedOrLegacyFile(bytes, marked !== null);
}
