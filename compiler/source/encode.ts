import { windows1252fromString } from "@exodus/bytes/single-byte.js";
import { unicodeEscape } from "../../runtime/core/escapes.js";
import { markedEncoding } from "../../runtime/core/text.js";
import { decodeBytes, encodingOf } from "./decode.js";

const utf32 = (text: string) =>
  Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0) ?? 0).buffer);

/** What Windows-1252 lacks becomes an escape, which YAML reads between double quotes. */
function keptOrEscaped(character: string): string {
  try {
    windows1252fromString(character);
    return character;
  } catch {
    return unicodeEscape(character);
  }
}

/** The text as bytes, with the line breaks, the encoding and the byte order mark that the file had. */
export function encodeLike(original: string | Uint8Array, text: string): Buffer {
  const bytes = Buffer.from(original);
  const before = decodeBytes(bytes).text;
  const lines = text.replaceAll("\n", /\r\n?|\n/.exec(before)?.[0] ?? "\n");
  const saved = markedEncoding(bytes) || before.startsWith("\ufeff") ? `\ufeff${lines}` : lines;
  switch (encodingOf(bytes)) {
    case "utf-8":
      return Buffer.from(saved);
    case "utf-16le":
      return Buffer.from(saved, "utf16le");
    case "utf-16be":
      return Buffer.from(saved, "utf16le").swap16();
    case "utf-32le":
      return utf32(saved);
    case "utf-32be":
      return utf32(saved).swap32();
    case "windows-1252":
      return Buffer.from(windows1252fromString(lines.replace(/[\u0080-\uffff]/g, keptOrEscaped)));
  }
}
