// A file's bytes as text, and back again with no byte changed that an edit did not touch.
import { isUtf8 } from "node:buffer";

export interface TextFile {
  /** What a reader sees. */
  text: string;
  /** What is edited. It differs from `text` only in UTF-8 with stray bytes, where it has a character for each byte. */
  stored: string;
  /** Other text in the form of `stored`; undefined if this file cannot hold it. */
  asStored(text: string): string | undefined;
  encode(stored: string): Buffer;
}

/** In text that was read as Latin-1: one character of UTF-8, or else one byte beyond ASCII. */
const BEYOND_ASCII = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

const unicodeFile = (text: string, encode: TextFile["encode"]): TextFile => ({
  text,
  stored: text,
  asStored: (other) => other,
  encode,
});

/** Latin-1 gives every byte back as it was, whichever encoding this really is. */
function bytewiseFile(bytes: Buffer): TextFile | undefined {
  const stored = bytes.toString("latin1");
  if (/[^\P{Cc}\t\n\v\f\r\x80-\x9f]/u.test(stored)) return undefined;
  const encode = (changed: string) => Buffer.from(changed, "latin1");
  let [characters, strays] = [0, 0];
  for (const [found] of stored.matchAll(BEYOND_ASCII)) found.length > 1 ? characters++ : strays++;
  if (characters >= strays) {
    const text = bytes.toString().replace(/^\ufeff/, "");
    return { text, stored, asStored: (other) => Buffer.from(other).toString("latin1"), encode };
  }
  // With some UTF-8 in it, or with no letter among its other bytes, only ASCII is sure to be right.
  const isLatin1 = characters === 0 && /[\xc0-\xfe]/.test(stored);
  const unfit = isLatin1 ? /[^\0-\xff]/ : /[^\0-\x7f]/;
  return { text: stored, stored, asStored: (other) => (unfit.test(other) ? undefined : other), encode };
}

/** Undefined for a binary file. */
export function decodeTextFile(bytes: Buffer): TextFile | undefined {
  const mark = bytes.length > 0 && bytes.length % 2 === 0 ? bytes.readUInt16BE() : 0;
  if (mark === 0xfffe || mark === 0xfeff) {
    const ordered = (buffer: Buffer) => (mark === 0xfeff ? Buffer.from(buffer).swap16() : buffer);
    return unicodeFile(ordered(bytes).toString("utf16le", 2), (text) =>
      ordered(Buffer.from(`\ufeff${text}`, "utf16le")),
    );
  }
  if (bytes.includes(0)) return undefined;
  if (!isUtf8(bytes)) return bytewiseFile(bytes);
  const whole = bytes.toString();
  const start = whole.startsWith("\ufeff") ? "\ufeff" : "";
  return unicodeFile(whole.slice(start.length), (text) => Buffer.from(start + text));
}
