import type { Span } from "./decodings.js";
import { passwordsIn } from "./embedded-passwords.js";
import { replaceSpans } from "./secret-search.js";

export const REDACTED = "[redacted]";

/** An address or a connection string, with the marker for each password in it. */
export function withoutPasswords(text: string): string {
  const spans = passwordsIn(text).map(({ start, password }): Span => [start, start + password.length]);
  return replaceSpans(text, spans, REDACTED);
}

export interface Redactor {
  redactText(text: string): string;
}
