import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { startIssuer } from "../../test/support/jwt-issuer.js";
import { startServer } from "../mcp-client.mjs";
import {
  definitionOf,
  environmentOf,
  here,
  interleave,
  medianRatio,
  medians,
  startChild,
  writeDefinitions,
} from "../support.mjs";
import { CALLS, toolsOf } from "../workload.mjs";

const [WARM_UP, ROUNDS, ROUND] = [3_000, 11, 200];
const USERS = { calling: 100, first: 5_000, more: 20_000 };
const LAYOUT = {
  context: { user_id: { type: "integer", claim: "sub" } },
  toolsets: { service_0: { scopes: ["read"] }, admin: { tools: ["search_issues"], scopes: ["admin"] } },
};

/** Both send the header, so that the API's side of the call is the same. */
function projectFor(url, hasContext) {
  const tools = toolsOf(100).map(definitionOf);
  for (const { execution } of tools) execution.headers = { "X-User": hasContext ? "{{@context.user_id}}" : "1" };
  const directory = writeDefinitions(tools);
  if (hasContext) writeFileSync(join(directory, "toolsets.yaml"), stringify(LAYOUT));
  return environmentOf(url, directory);
}

export async function measureIdentity(url, report) {
  const issuer = await startIssuer();
  const tokens = await Promise.all(
    Array.from({ length: USERS.calling }, (_, user) => issuer.sign({ sub: String(user), scope: "read" })),
  );
  let turn = 0;
  const nextUser = () => ({ authorization: `Bearer ${tokens[turn++ % tokens.length]}` });
  const env = { ...projectFor(url, true), ISSUER: issuer.url };
  const script = here("identity-server.mjs");
  const servers = {
    open: await startServer([script, "open"], "HTTP", projectFor(url, false)),
    protected: await startServer([script, "protected"], "HTTP", env, nextUser),
  };
  const params = { name: CALLS.small.tool, arguments: JSON.parse(CALLS.small.args) };
  const expected = await servers.open.result("tools/call", params);
  assert.ok(expected.structuredContent.name);
  const sides = (count) =>
    Object.fromEntries(
      Object.entries(servers).map(([name, server]) => [
        name,
        () => server.cpuFor(count, "tools/call", params, expected),
      ]),
    );
  await Promise.all(Object.values(sides(WARM_UP)).map((warmUp) => warmUp()));
  const cpu = await interleave(ROUNDS, sides(ROUND));
  for (const server of Object.values(servers)) server.stop();
  issuer.close();
  const ratios = cpu.protected.map((value, round) => value / cpu.open[round]);
  report.figures("Server CPU for a call over HTTP", medians(cpu), "µs");
  report.figures("The ratio in single rounds", { least: Math.min(...ratios), most: Math.max(...ratios) }, "times");
  report.atMost("with context and a verified token", medianRatio(cpu.protected, cpu.open), 1.2);

  const child = await startChild("identity-server.mjs", ["heap"], { env, execArgv: ["--expose-gc"] });
  const heap = { before: await child.ask(USERS.first), after: await child.ask(USERS.more) };
  child.stop();
  report.figures(`The heap over ${USERS.more} more users`, heap, "MB");
  report.atMost("growth", heap.after / heap.before, 1.05);
}
