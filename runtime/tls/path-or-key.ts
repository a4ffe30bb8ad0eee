// Tells the path of a key's file, which messages show, from a key or a shared secret, which they must not.
import { isOrdinaryPath } from "../result/secret-parts.js";

/** Also a key that has lost its first line, or is in base64 as a whole. */
const KEY_MATERIAL = /[\r\n]|-----|^[\w+/=\\ ]{200}|^(?:LS0t|M[A-I])[\w+/=]{40}/;
const KEY_FILE = /(?:[/\\][^/\\]*|^[^.]+)\.(?:pem|key|p8|p12|pfx|der|crt|json)$/i;
const ROOTED = /^(?:\.{0,2}|~|[a-z]:)[/\\]/i;
const LONGEST_PATH = 1_024;

export const isKeyMaterial = (value: string) => value.length > LONGEST_PATH || KEY_MATERIAL.test(value);

/** It ends as a key's file does, or starts as a path does and goes on in words. A slash alone says nothing, as base64 has them. */
export const looksLikePath = (value: string) =>
  !isKeyMaterial(value) &&
  (KEY_FILE.test(value) || (ROOTED.test(value) && isOrdinaryPath(value.replace(/[\\~]/g, "/"))));
