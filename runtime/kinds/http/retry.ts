import type { CallControl } from "../../call/call-control.js";
import type { RetryPlan } from "../../plan/http.js";
import { type HttpReply, type HttpRequest, retryAfterMs, type Send } from "./message.js";
import { NetworkFailure } from "./send.js";
import { PASSING_FAULTS } from "./status-error.js";

const DEFAULT_ATTEMPTS = 3;
const DEFAULT_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 30_000;

export interface RetryRules {
  plan: RetryPlan | undefined;
  control: CallControl;
  /** Sending it again does no harm, even if the try before was applied. */
  isRepeatable: boolean;
}

function delayBefore(nextAttempt: number, outcome: HttpReply | NetworkFailure, plan: RetryPlan | undefined): number {
  const base = plan?.backoffMs ?? DEFAULT_BACKOFF_MS;
  const asked = outcome instanceof NetworkFailure ? undefined : retryAfterMs(outcome);
  // Jitter keeps calls that failed together from coming back together.
  if (asked !== undefined) return asked + (Math.random() * base) / 4;
  return Math.min(base * 2 ** (nextAttempt - 2), Math.max(base, LONGEST_BACKOFF_MS)) * (0.5 + Math.random() / 2);
}

function keepNetworkFailure(thrown: unknown): NetworkFailure {
  if (thrown instanceof NetworkFailure) return thrown;
  throw thrown;
}

/** Sends until there is an answer worth keeping. What is not repeatable goes again only if it was turned away. */
export async function sendWithRetries(
  send: Send,
  request: HttpRequest,
  { plan, control, isRepeatable }: RetryRules,
): Promise<HttpReply> {
  const attempts = plan?.attempts ?? DEFAULT_ATTEMPTS;
  for (let attempt = 1; ; attempt++) {
    const outcome = await send(request).catch(keepNetworkFailure);
    const isFault = outcome instanceof NetworkFailure;
    if (!isFault && outcome.status !== 429 && !PASSING_FAULTS.has(outcome.status)) return outcome;
    const wasTurnedAway = isFault ? !outcome.wasSent : outcome.status === 429;
    const mayPass = !isFault || outcome.retryable;
    const delay = delayBefore(attempt + 1, outcome, plan);
    if (attempt < attempts && mayPass && (isRepeatable || wasTurnedAway) && delay < control.remainingMs) {
      await control.sleep(delay);
      continue;
    }
    if (!isFault) return outcome;
    throw attempt > 1 ? outcome.with({ message: `${outcome.message} It was tried ${attempt} times.` }) : outcome;
  }
}
