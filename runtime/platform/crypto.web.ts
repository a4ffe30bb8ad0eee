// The platform's own `crypto.subtle` is not used, as it gives promises, and a cursor is sealed while a result is cut.
import { gcm } from "@noble/ciphers/aes.js";
import { sha256 as algorithm } from "@noble/hashes/sha2.js";
import { utf8Of } from "../core/bytes.js";

export function sha256(...parts: (string | Uint8Array)[]): Uint8Array {
  const hash = algorithm.create();
  for (const part of parts) hash.update(typeof part === "string" ? utf8Of(part) : part);
  return hash.digest();
}

export const encrypt = (key: Uint8Array, iv: Uint8Array, plain: Uint8Array): Uint8Array => gcm(key, iv).encrypt(plain);
export const decrypt = (key: Uint8Array, iv: Uint8Array, sealed: Uint8Array): Uint8Array =>
  gcm(key, iv).decrypt(sealed);
