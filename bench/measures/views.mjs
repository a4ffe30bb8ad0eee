import assert from "node:assert/strict";
import { startServer } from "../mcp-client.mjs";
import { here, interleave, medianRatio, medians, peerEnvironment, startChild } from "../support.mjs";
import { CASES, COMPILED_TOOLS } from "../view-cases.mjs";
import { CALLS, PROJECTIONS, REPLIES } from "../workload.mjs";

const ROUNDS = 15;
const TARGET = 1.5;
const DATA = PROJECTIONS[CALLS.small.tool](JSON.parse(REPLIES.small));

/** `run(hasViews, calls)` gives the microseconds for a call. */
async function compare(title, { warmUp, round }, run, report) {
  const sides = (calls) => ({ "one registry": () => run(false, calls), views: () => run(true, calls) });
  await interleave(1, sides(warmUp));
  const cpu = await interleave(ROUNDS, sides(round));
  report.figures(title, medians(cpu), "µs");
  report.atMost("against one registry", medianRatio(cpu.views, cpu["one registry"]), TARGET);
}

export async function measureViews(url, report) {
  const env = peerEnvironment(url, COMPILED_TOOLS);
  const client = await startChild("view-client.mjs", [], { env, execArgv: ["--expose-gc"] });
  const runner = (name) => async (hasViews, calls) => {
    const { microseconds, outputs } = await client.ask({ name, hasViews, calls });
    assert.deepEqual(outputs, [JSON.stringify(DATA)]);
    return microseconds;
  };
  for (const name of Object.keys(CASES))
    await compare(
      `CPU a call at 10,000 tools, views with ${name}`,
      { warmUp: 10_000, round: 1_000 },
      runner(name),
      report,
    );
  const heap = async () => (await client.ask({ calls: 0 })).heap / 2 ** 20;
  const before = await heap();
  await runner("overrides")(true, 20_000);
  const after = await heap();
  report.figures("The heap around 20,000 more views, each with its own token", { before, after }, "MB");
  report.atMost("growth", after / before, 1.1);
  client.stop();
}

export async function measureServedViews(url, report) {
  const env = peerEnvironment(url, COMPILED_TOOLS);
  const start = (mode) => startServer([here("view-server.mjs"), mode], "HTTP", env);
  const [fixed, choosing] = [await start("registry"), await start("views")];
  const params = { name: CALLS.small.tool, arguments: JSON.parse(CALLS.small.args) };
  const expected = { content: [{ type: "text", text: JSON.stringify(DATA) }], structuredContent: DATA };
  const run = (hasViews, calls) => (hasViews ? choosing : fixed).cpuFor(calls, "tools/call", params, expected);
  await compare("Server CPU a call of serveHttp at 10,000 tools", { warmUp: 8_000, round: 200 }, run, report);
  for (const server of [fixed, choosing]) server.stop();
}
