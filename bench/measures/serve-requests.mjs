import assert from "node:assert/strict";
import { startServer } from "../mcp-client.mjs";
import { cliPath, here, interleave, medianRatio, medians, writeProject } from "../support.mjs";
import { CALLS, TOKEN } from "../workload.mjs";

const TOOLS = 1_000;
const ROUNDS = 15;
const CLIENTS = ["hand-written", "bare-dispatcher"];
const REQUESTS = {
  "tools/call": {
    params: { name: CALLS.small.tool, arguments: JSON.parse(CALLS.small.args) },
    sizes: { stdio: { warmUp: 12_000, round: 400 }, HTTP: { warmUp: 8_000, round: 200 } },
    target: 1.15,
  },
  "tools/list": { sizes: { stdio: { warmUp: 60, round: 15 }, HTTP: { warmUp: 60, round: 15 } }, target: 1.5 },
};

export const measureRequests = (transport) => async (url, report) => {
  const env = { API_URL: url, API_TOKEN: TOKEN };
  const commands = {
    "hermes-compile": [cliPath, "serve", "-C", writeProject(TOOLS)],
    ...Object.fromEntries(CLIENTS.map((client) => [client, [here("peers/plain-mcp-server.mjs"), client, TOOLS]])),
  };
  const servers = {};
  for (const [name, command] of Object.entries(commands)) servers[name] = await startServer(command, transport, env);
  for (const [method, { params, sizes, target }] of Object.entries(REQUESTS)) {
    const expected = await servers[CLIENTS[0]].result(method, params);
    assert.ok(expected.structuredContent?.name || expected.tools.length === TOOLS);
    // A list makes no request of its own, so one peer is enough.
    const peers = params ? CLIENTS : CLIENTS.slice(0, 1);
    const sides = (count) =>
      Object.fromEntries(
        ["hermes-compile", ...peers].map((name) => [name, () => servers[name].cpuFor(count, method, params, expected)]),
      );
    await interleave(1, sides(sizes[transport].warmUp));
    const cpu = await interleave(ROUNDS, sides(sizes[transport].round));
    report.figures(`Server CPU for ${method} over ${transport}, with ${TOOLS} tools`, medians(cpu), "µs");
    for (const peer of peers) report.atMost(`against ${peer}`, medianRatio(cpu["hermes-compile"], cpu[peer]), target);
  }
  for (const server of Object.values(servers)) server.stop();
};
