import type { RequestId } from "@modelcontextprotocol/server";

export interface RunningCall {
  identity(): string;
  id: RequestId;
  aborter: AbortController;
  /** The SDK's own, which only the SDK can abort. */
  requestSignal: AbortSignal;
  abort(): void;
}

/** The calls that a server can cancel. */
export class RunningCalls {
  readonly #calls = new Set<RunningCall>();
  /** Node is slow to make a signal, so one that was not aborted serves again. */
  #spare: AbortController | undefined;

  begin(identity: () => string, id: RequestId, requestSignal: AbortSignal): RunningCall {
    const aborter = this.#spare ?? new AbortController();
    this.#spare = undefined;
    const call = { identity, id, aborter, requestSignal, abort: () => aborter.abort() };
    if (requestSignal.aborted) call.abort();
    requestSignal.addEventListener("abort", call.abort);
    this.#calls.add(call);
    return call;
  }

  /** `mayBeKept`: a program's own code has seen the call's signal, and must not hear of another call's end. */
  end(call: RunningCall, mayBeKept: boolean): void {
    this.#calls.delete(call);
    call.requestSignal.removeEventListener("abort", call.abort);
    if (!mayBeKept && !call.aborter.signal.aborted) this.#spare = call.aborter;
  }

  /** Two clients of one caller may use the same id. Then neither call is cancelled, as it could be the wrong one. */
  cancel(identity: string, id: RequestId | undefined): void {
    const matches = [...this.#calls].filter((call) => call.id === id && call.identity() === identity);
    if (matches.length === 1) matches[0]?.abort();
  }

  cancelAll(): void {
    for (const call of this.#calls) call.abort();
  }
}
