import { trace } from "../../../context/trace.js";
import { type HttpReply, type HttpRequest, isAccepted, retryAfterMs } from "../message.js";
import { NetworkFailure } from "../send.js";
import { PASSING_FAULTS } from "../status-error.js";
import type { HttpCall, Layer } from "./layer.js";

const DEFAULT_ATTEMPTS = 3;
const DEFAULT_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 30_000;

function delayBefore(nextAttempt: number, outcome: HttpReply | NetworkFailure, { plan, control }: HttpCall): number {
  const base = plan.retry?.backoffMs ?? DEFAULT_BACKOFF_MS;
  const asked = outcome instanceof NetworkFailure ? undefined : retryAfterMs(outcome, control.clock);
  // Jitter keeps calls that failed together from coming back together.
  if (asked !== undefined) return asked + (Math.random() * base) / 4;
  return Math.min(base * 2 ** (nextAttempt - 2), Math.max(base, LONGEST_BACKOFF_MS)) * (0.5 + Math.random() / 2);
}

function isRepeatableIn({ write, method, headers }: HttpRequest, { plan: { retry } }: HttpCall): boolean {
  const isKeyed = retry?.idempotencyHeader !== undefined && Object.hasOwn(headers, retry.idempotencyHeader);
  return !write || isKeyed || method === "PUT" || method === "DELETE";
}

function keepNetworkFailure(thrown: unknown): NetworkFailure {
  if (thrown instanceof NetworkFailure) return thrown;
  throw thrown;
}

/** Sends until there is an answer worth keeping. What is not repeatable goes again only if it was turned away. */
export const retries: Layer = (next) => async (request, call) => {
  const { control } = call;
  const { isRepeatable = isRepeatableIn(request, call) } = request;
  const attempts = call.plan.retry?.attempts ?? DEFAULT_ATTEMPTS;
  for (let attempt = 1; ; attempt++) {
    const outcome = await next(request, call).catch(keepNetworkFailure);
    const isFault = outcome instanceof NetworkFailure;
    if (!isFault && outcome.status !== 429 && !PASSING_FAULTS.has(outcome.status)) return outcome;
    if (!isFault && isAccepted(outcome, call.acceptedStatuses)) return outcome;
    const wasTurnedAway = isFault ? !outcome.wasSent : outcome.status === 429;
    const mayPass = !isFault || outcome.retryable;
    const delay = delayBefore(attempt + 1, outcome, call);
    if (attempt < attempts && mayPass && (isRepeatable || wasTurnedAway) && delay < control.remainingMs) {
      if (call.context.host.onTrace)
        trace(call.context, { type: "wait", reason: "retry", number: attempt + 1, ms: Math.ceil(delay) });
      await control.sleep(delay);
      continue;
    }
    if (!isFault) return outcome;
    throw attempt > 1 ? outcome.with({ message: `${outcome.message} It was tried ${attempt} times.` }) : outcome;
  }
};
