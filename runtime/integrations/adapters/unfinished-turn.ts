// A turn that was cut or refused may hold a call with half its arguments, which can still be valid: a list of three
// where the model meant ten. Its whole calls may rest on one that never came. So none of them runs.
import type { InvokeResult } from "../../core/api.js";
import { LIMITS } from "../../core/limits.js";
import { cutText, fitError } from "../../result/budget.js";

const FINISHED =
  /^(?:stop|completed|end_turn|pause_turn|stop_sequence|tool_use|tool_calls|finish_reason_unspecified)$/i;
// Not anchored, as LangChain joins the reasons of a stream's chunks.
const CUT = /length|max_\w*tokens|context_window/i;
const STOPPED =
  /filter|refusal|safety|sensitive|guardrail|recitation|blocklist|prohibited|spii|malformed|unexpected|too_many|insufficient|incomplete|error|failed|abort|cancel/i;

/** For an API that lists its reasons: any but those of a finished turn, so that a new one is safe. */
export const unlessFinished = (reason: unknown) =>
  typeof reason === "string" && reason !== "" && !FINISHED.test(reason) ? reason : undefined;

/** For where any server may be speaking, each with its own word for a finished turn. */
export const ifUnfinished = (reason: unknown) =>
  typeof reason === "string" && (CUT.test(reason) || STOPPED.test(reason)) ? reason : undefined;

/** What each call of such a turn gets. `reason` is the provider's word. */
export function unfinishedTurn(reason: string): InvokeResult {
  const advice = CUT.test(reason) ? " Send them again whole, with fewer or shorter calls in one turn." : "";
  const message = `The turn did not finish (${cutText(reason, 60)}), so none of its calls was run.${advice}`;
  const error = { code: "unfinished_turn", message, retryable: false };
  return { ok: false, error, text: fitError(error, LIMITS.resultChars) };
}
