import { context, metrics, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { telemetry } from "hermes-compile";
import { expect, onTestFinished, test } from "vitest";
import { registryOf } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const TOKEN = "token-12345678";

class OnDemandReader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}
}

function startSdk() {
  const [exporter, reader] = [new InMemorySpanExporter(), new OnDemandReader()];
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  onTestFinished(() => {
    for (const part of [context, trace, metrics]) part.disable();
  });
  return {
    spans: () => exporter.getFinishedSpans(),
    metric: async () => (await reader.collect()).resourceMetrics.scopeMetrics[0]?.metrics[0],
  };
}

async function openRegistry(replies) {
  const api = await startServer(replies);
  const inner = { name: "inner", execution: { url: api.url, auth: { type: "bearer", token: "${API_TOKEN}" } } };
  return registryOf([inner, { name: "outer", execution: { type: "steps", steps: [{ id: "only", tool: "inner" }] } }], {
    env: { API_TOKEN: TOKEN },
  });
}

test("nothing is recorded unless it is asked for", async () => {
  const sdk = startSdk();
  expect((await (await openRegistry()).call("inner")).ok).toBe(true);
  expect([sdk.spans(), await sdk.metric()]).toEqual([[], undefined]);
});

test("a step's span is inside its tool's, also when the SDK starts after the first call", async () => {
  const registry = await openRegistry();
  registry.use(telemetry());
  await registry.call("outer");
  const sdk = startSdk();
  await registry.call("outer");
  const [inner, outer] = sdk.spans();
  expect([inner.name, outer.name, outer.kind]).toEqual(["execute_tool inner", "execute_tool outer", SpanKind.INTERNAL]);
  expect(inner.parentSpanContext.spanId).toBe(outer.spanContext().spanId);
  expect(outer.attributes).toEqual({
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "outer",
    "gen_ai.tool.type": "function",
  });
  const { descriptor, dataPoints } = await sdk.metric();
  expect(descriptor).toMatchObject({ name: "gen_ai.execute_tool.duration", unit: "s" });
  expect(dataPoints.map(({ attributes, value }) => [attributes["gen_ai.tool.name"], value.count])).toEqual([
    ["inner", 1],
    ["outer", 1],
  ]);
});

test("a failure has its code and no secret, and invented names make one series", async () => {
  const sdk = startSdk();
  const registry = await openRegistry({ status: 401, json: { message: `bad ${TOKEN}` } });
  registry.use(telemetry());
  for (const name of ["inner", "made_up", "also_made_up"]) await registry.dispatch(name);
  expect(sdk.spans()[0].status).toEqual({
    code: SpanStatusCode.ERROR,
    message: "HTTP 401 Unauthorized: bad [redacted]",
  });
  const series = (await sdk.metric()).dataPoints.map(({ attributes, value }) => [
    attributes["gen_ai.tool.name"],
    attributes["error.type"],
    value.count,
  ]);
  expect(series).toEqual([
    ["inner", "http_error", 1],
    ["_OTHER", "unknown_tool", 2],
  ]);
});
