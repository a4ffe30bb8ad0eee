// The one place where bytes become text. On Node this entry brings the library's own codecs, since Node's misread
// Windows-1252. Bundled under the `browser` condition, it is a thin layer over the platform's.
import { getBOMEncoding, legacyHookDecode, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding-browser.js";

/** The encoding that a byte order mark states. */
export const markedEncoding = (bytes: Uint8Array): "utf-8" | "utf-16le" | "utf-16be" | null => getBOMEncoding(bytes);

/** The encoding that a label such as `latin1` names, or else UTF-8. */
export function namedEncoding(label = "utf-8"): string {
  const encoding = normalizeEncoding(label);
  // The standard's "replacement" encoding would discard the whole text.
  return encoding === null || encoding === "replacement" ? "utf-8" : encoding;
}

/** Decodes as the Encoding Standard says: a byte order mark outranks the label, and a bad byte becomes U+FFFD. */
export function textOf(bytes: Uint8Array, label?: string): string {
  return legacyHookDecode(bytes, namedEncoding(label));
}

/** As `textOf`, for bytes that arrive in pieces. `start` must hold the whole of any byte order mark. */
export function decoderFor(start: Uint8Array, label?: string): InstanceType<typeof TextDecoder> {
  return new TextDecoder(markedEncoding(start) ?? namedEncoding(label));
}

export function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}
