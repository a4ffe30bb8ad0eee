import { context, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { telemetry } from "hermes-compile";
import { expect, onTestFinished, test } from "vitest";
import { CLIENTS, connect, listen, until } from "../../../support/mcp.js";
import { codeRegistry } from "../../../support/runtime.js";

test.each(CLIENTS)("a %s client hears of a long call's progress", async (kind) => {
  const reports = [];
  const client = await connect(kind, await listen(codeRegistry([{ handler: () => until(() => reports.length >= 2) }])));
  expect((await client.call("t", {}, { onprogress: ({ progress }) => reports.push(progress) })).isError).toBeFalsy();
  expect(reports[1]).toBeGreaterThan(reports[0]);
});

test("a call's span continues the client's trace, unless traceparent is malformed", async () => {
  const exporter = new InMemorySpanExporter();
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  onTestFinished(() => [trace, context].forEach((api) => void api.disable()));
  const registry = codeRegistry([{}]);
  registry.use(telemetry());
  const client = await connect("2.x modern", await listen(registry));
  const [traceId, spanId] = ["ab".repeat(16), "cd".repeat(8)];
  for (const traceparent of [`00-${traceId}-${spanId}-01`, `00-${"0".repeat(32)}-${spanId}-01`, "nonsense"])
    await client.callTool({ name: "t", _meta: { traceparent, tracestate: "a=b" } });
  const [first, ...others] = exporter.getFinishedSpans();
  expect([
    first.spanContext().traceId,
    first.parentSpanContext.spanId,
    first.spanContext().traceState.get("a"),
  ]).toEqual([traceId, spanId, "b"]);
  expect(others.map((span) => span.parentSpanContext)).toEqual([undefined, undefined]);
});
