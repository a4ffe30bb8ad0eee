import { isUtf8, markedEncoding, textOf } from "../../core/text.js";
import { decodeText } from "../decode.js";

/** Excel on Windows saves Windows-1252, and nothing labels it so. Then no character beyond ASCII could be decoded. */
export const isUnlabelledLegacy = (bytes: Uint8Array, decoded: string) =>
  decoded.includes("\ufffd") && !/[^\0-\x7f\ufffd]/.test(decoded) && !markedEncoding(bytes) && !isUtf8(bytes);

export async function CSV_READER(bytes: Uint8Array, contentType: string): Promise<unknown> {
  const { readCsv } = await import("./table.js");
  const text = decodeText(bytes, contentType);
  return readCsv(isUnlabelledLegacy(bytes, text) ? textOf(bytes, "windows-1252") : text);
}
