import { createCipheriv, createDecipheriv, createHash } from "node:crypto";
import { joinBytes } from "../core/bytes.js";

const CIPHER = "aes-256-gcm";
const TAG_BYTES = 16;

export function sha256(...parts: (string | Uint8Array)[]): Uint8Array {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest();
}

/** AES-256-GCM, with the tag at the end. */
export function encrypt(key: Uint8Array, iv: Uint8Array, plain: Uint8Array): Uint8Array {
  const cipher = createCipheriv(CIPHER, key, iv);
  return joinBytes([cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

/** Throws if the bytes were altered. */
export function decrypt(key: Uint8Array, iv: Uint8Array, sealed: Uint8Array): Uint8Array {
  const decipher = createDecipheriv(CIPHER, key, iv, { authTagLength: TAG_BYTES });
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  return joinBytes([decipher.update(sealed.subarray(0, -TAG_BYTES)), decipher.final()]);
}
