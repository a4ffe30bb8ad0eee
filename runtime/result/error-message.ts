import { LIMITS } from "../core/limits.js";
import { cutText } from "./budget.js";
import { withoutFraming } from "./framing.js";
import type { Redactor } from "./redaction.js";

/** Enough to fill a message after cleaning, and little enough that cleaning again and again stays quick. */
const LONGEST_CLEANED = LIMITS.errorChars * 4;

/** Makes a message safe to show: no secret, no framing, and within the limit. */
export function cleanMessage(message: string, secrets: Redactor): string {
  // Redacted before the cut, which could halve a secret, and after cleaning, which could join one.
  const cleaned = withoutFraming(cutText(secrets.redactText(message), LONGEST_CLEANED));
  return cutText(secrets.redactText(cleaned).trim(), LIMITS.errorChars);
}
