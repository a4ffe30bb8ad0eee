// What a client asks for in a call's `_meta`.
import type { ServerContext } from "@modelcontextprotocol/server";
import type { Fields } from "../../core/json/value.js";

const FIRST_REPORT_MS = 250;
const REPORT_EVERY_MS = 1_000;
const TRACEPARENT = /^(?!ff)([\da-f]{2})-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})(-.*)?$/;

/** Tells a client that gave a progress token how many seconds its call has run. Gives the function that ends that. */
export function reportProgress(meta: Fields | undefined, { mcpReq }: ServerContext): (() => void) | undefined {
  const progressToken = meta?.progressToken;
  if (typeof progressToken !== "string" && typeof progressToken !== "number") return undefined;
  const started = performance.now();
  const report = (waitedMs: number) => {
    const progress = Math.round(performance.now() - started) / 1000;
    const params = { progressToken, progress, message: `Running for ${progress.toFixed(1)} s` };
    // It fails only if the client has left.
    if (!mcpReq.signal.aborted) mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
    const waitMs = Math.min(waitedMs * 2, REPORT_EVERY_MS);
    timer = setTimeout(report, waitMs, waitMs);
  };
  let timer = setTimeout(report, FIRST_REPORT_MS, FIRST_REPORT_MS);
  return () => clearTimeout(timer);
}

/** Does the work with the client's span as the active one. By W3C Trace Context, a malformed one is ignored. */
export function inClientTrace<Value>(meta: Fields | undefined, work: () => Promise<Value>): Promise<Value> {
  if (typeof meta?.traceparent !== "string") return work();
  const [, version, traceId, spanId, flags, more] = TRACEPARENT.exec(meta.traceparent.trim()) ?? [];
  if (!traceId || !spanId || (version === "00" && more)) return work();
  return import("@opentelemetry/api").then(({ context, trace, createTraceState, isSpanContextValid }) => {
    const traceState = typeof meta.tracestate === "string" ? createTraceState(meta.tracestate) : undefined;
    const parent = { traceId, spanId, traceFlags: Number.parseInt(flags as string, 16), traceState, isRemote: true };
    return isSpanContextValid(parent) ? context.with(trace.setSpanContext(context.active(), parent), work) : work();
  });
}
