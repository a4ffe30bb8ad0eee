import { isUtf8 } from "node:buffer";
import { markedEncoding, textOf } from "../../runtime/core/text.js";

export interface Decoded {
  /** Without byte order marks, and with line breaks as `\n`. */
  text: string;
  /** The bytes were not Unicode, so they were read as Windows-1252. */
  guessed: boolean;
}

type Encoding = "utf-8" | `utf-${16 | 32}${"le" | "be"}` | "windows-1252";

/** As YAML prescribes: by the byte order mark, or by where the zero bytes of the first ASCII character are. */
export function encodingOf(bytes: Uint8Array): Encoding {
  const [a, b, c, d] = bytes;
  const marked = markedEncoding(bytes);
  if (a === 0 && b === 0 && (c === 0 || c === 0xfe)) return "utf-32be";
  if (c === 0 && d === 0 && (b === 0 || marked === "utf-16le")) return "utf-32le";
  if (marked === "utf-16be" || (a === 0 && b !== undefined)) return "utf-16be";
  if (marked === "utf-16le" || b === 0) return "utf-16le";
  return isUtf8(bytes) ? "utf-8" : "windows-1252";
}

/** YAML allows UTF-32, which the Encoding Standard leaves out. */
function utf32Text(bytes: Uint8Array, littleEndian: boolean): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const characterAt = (index: number) =>
    String.fromCodePoint(Math.min(view.getUint32(4 * index, littleEndian), 0x10ffff));
  return Array.from({ length: bytes.length >> 2 }, (_, index) => characterAt(index)).join("");
}

export function decodeBytes(bytes: Uint8Array): Decoded {
  const encoding = encodingOf(bytes);
  if (encoding.startsWith("utf-32")) return { text: utf32Text(bytes, encoding === "utf-32le"), guessed: false };
  const guessed = encoding === "windows-1252";
  // A UTF-8 mark before bytes that are not UTF-8 is wrong, and would outrank the encoding.
  return { text: textOf(guessed && markedEncoding(bytes) ? bytes.subarray(3) : bytes, encoding), guessed };
}

/** Reads a text file however an editor saved it. */
export function decodeFile(content: string | Uint8Array): Decoded {
  const { text, guessed } = typeof content === "string" ? { text: content, guessed: false } : decodeBytes(content);
  // Joined files leave a mark at the start of a later line, and DOS tools leave Ctrl-Z at the end.
  const unmarked = text.replace(/^\ufeff+/gm, "");
  return { text: (unmarked.endsWith("\x1a") ? unmarked.slice(0, -1) : unmarked).replace(/\r\n?/g, "\n"), guessed };
}
