const CHARACTERS_AT_ONCE = 8192;

export const utf8Of = (text: string): Uint8Array => new TextEncoder().encode(text);
export const utf8Length = (text: string): number => utf8Of(text).length;

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(parts.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

export const base64Of = (bytes: Uint8Array): string => btoa(binaryStringOf(bytes));
export const base64UrlOf = (bytes: Uint8Array): string =>
  base64Of(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

export function fromBase64(encoded: string): Uint8Array {
  const [unpadded = ""] = encoded.split("=", 1);
  const digits = unpadded
    .replaceAll("-", "+")
    .replaceAll("_", "/")
    .replace(/[^A-Za-z\d+/]+/g, "");
  return fromBinaryString(atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits));
}

export function binaryStringOf(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += CHARACTERS_AT_ONCE)
    text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + CHARACTERS_AT_ONCE));
  return text;
}

export function fromBinaryString(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}
