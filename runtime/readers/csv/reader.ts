import { isUtf8, textOf } from "../../core/text.js";
import { decodeText } from "../decode.js";

export async function CSV_READER(bytes: Uint8Array, contentType: string): Promise<unknown> {
  const { readCsv } = await import("./table.js");
  const text = decodeText(bytes, contentType);
  // Excel on Windows saves Windows-1252, and nothing labels it so. Then no character beyond ASCII reads as UTF-8.
  const isLegacy = text.includes("\ufffd") && !/[^\0-\x7f\ufffd]/.test(text) && !isUtf8(bytes);
  return readCsv(isLegacy ? textOf(bytes, "windows-1252") : text);
}
