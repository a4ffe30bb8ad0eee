import { isUtf8 } from "node:buffer";
import { unicodeEscape } from "../../runtime/core/escapes.js";
import { decodeBytes, wideEncoding } from "./decode.js";

function encodeUtf32(text: string): Buffer {
  const characters = [...text];
  const bytes = Buffer.alloc(4 * characters.length);
  for (const [index, character] of characters.entries()) bytes.writeUInt32LE(character.codePointAt(0) ?? 0, 4 * index);
  return bytes;
}

/** What Windows-1252 lacks becomes an escape, which YAML reads between double quotes. */
function encodeLegacy(text: string): Buffer {
  const upperHalf = decodeBytes(Uint8Array.from({ length: 128 }, (_, index) => 128 + index)).text;
  const narrowed = text.replace(/[\u0080-\uffff]/g, (character) =>
    upperHalf.includes(character) ? String.fromCharCode(128 + upperHalf.indexOf(character)) : unicodeEscape(character),
  );
  return Buffer.from(narrowed, "latin1");
}

/** The text as bytes, with the line breaks, the encoding and the byte order mark that the file had. */
export function encodeLike(original: string | Uint8Array, text: string): Buffer {
  const bytes = Buffer.from(original);
  const lineBreak = /\r\n?|\n/.exec(decodeBytes(bytes).text)?.[0] ?? "\n";
  const hasMark = /^(?:efbbbf|fffe|(?:0000)?feff)/.test(bytes.toString("hex", 0, 4));
  const saved = (hasMark ? "\ufeff" : "") + text.replaceAll("\n", lineBreak);
  switch (wideEncoding(bytes)) {
    case "utf-16le":
      return Buffer.from(saved, "utf16le");
    case "utf-16be":
      return Buffer.from(saved, "utf16le").swap16();
    case "utf-32le":
      return encodeUtf32(saved);
    case "utf-32be":
      return encodeUtf32(saved).swap32();
    default:
      return isUtf8(bytes) ? Buffer.from(saved) : encodeLegacy(saved);
  }
}
