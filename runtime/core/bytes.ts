export const utf8Of = (text: string): Uint8Array => Buffer.from(text);
export const utf8Length = (text: string): number => Buffer.byteLength(text);
export const joinBytes = (parts: readonly Uint8Array[]): Uint8Array => Buffer.concat(parts);

const view = ({ buffer, byteOffset, length }: Uint8Array) => Buffer.from(buffer, byteOffset, length);

export const base64Of = (bytes: Uint8Array): string => view(bytes).toString("base64");
export const base64UrlOf = (bytes: Uint8Array): string => view(bytes).toString("base64url");
/** Takes either alphabet, skips what belongs to neither, and stops at the padding. */
export const fromBase64 = (encoded: string): Uint8Array => Buffer.from(encoded, "base64");

/** A binary string has one character for each byte, as a header's value does. */
export const binaryStringOf = (bytes: Uint8Array): string => view(bytes).toString("latin1");
export const fromBinaryString = (text: string): Uint8Array => Buffer.from(text, "latin1");
