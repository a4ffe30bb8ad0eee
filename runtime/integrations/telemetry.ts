import type { Histogram, MeterProvider } from "@opentelemetry/api";
import type { CallResult, Middleware } from "../core/api.js";

const INSTRUMENTATION = "hermes-compile";
const BUCKETS_IN_SECONDS = [0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28, 2.56, 5.12, 10.24, 20.48, 40.96, 81.92];

/**
 * Middleware that gives each call a span and a duration, by OpenTelemetry's GenAI conventions, through whichever SDK
 * the program has set up. Arguments and results are never recorded.
 */
export function telemetry(): Middleware {
  let api: typeof import("@opentelemetry/api") | undefined;
  let meter: { provider: MeterProvider; durations: Histogram } | undefined;
  return async (call, next) => {
    api ??= await import("@opentelemetry/api");
    const { trace, metrics, SpanKind, SpanStatusCode } = api;
    // Unlike a tracer, a meter made before the SDK starts stays dead.
    const provider = metrics.getMeterProvider();
    if (meter?.provider !== provider) {
      const details = {
        unit: "s",
        description: "How long tool calls take.",
        advice: { explicitBucketBoundaries: BUCKETS_IN_SECONDS },
      };
      meter = {
        provider,
        durations: provider.getMeter(INSTRUMENTATION).createHistogram("gen_ai.execute_tool.duration", details),
      };
    }
    const { durations } = meter;
    const attributes = {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": call.tool,
      "gen_ai.tool.type": "function",
    };
    const started = performance.now();
    return trace
      .getTracer(INSTRUMENTATION)
      .startActiveSpan(`execute_tool ${call.tool}`, { kind: SpanKind.INTERNAL, attributes }, async (span) => {
        let result: CallResult | undefined;
        try {
          result = await next(call);
          return result;
        } finally {
          const error = result?.ok ? undefined : (result?.error ?? { code: "_OTHER", message: undefined });
          // A model can invent any number of names, and each would be a new series.
          const unnamed = error?.code === "unknown_tool" ? { "gen_ai.tool.name": "_OTHER" } : undefined;
          const outcome = { ...attributes, ...unnamed, ...(error && { "error.type": error.code }) };
          if (unnamed) span.updateName("execute_tool");
          if (error) span.setStatus({ code: SpanStatusCode.ERROR, message: error.message });
          span.setAttributes(outcome).end();
          durations.record((performance.now() - started) / 1000, outcome);
        }
      });
  };
}
