import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { environmentOf, here, interleave, medianRatio, medians, writeDefinitions } from "../support.mjs";
import { variedTools } from "../varied-tools.mjs";
import { TOOL_MODULES, yamlDefinition } from "../written-tools.mjs";

/** The two slow peers take most of the time, so they run in fewer rounds of their own. */
const SERIES = [
  { rounds: 31, peers: ["plain-libraries"] },
  { rounds: 7, peers: ["utcp", "langchain"] },
];

const byName = (list) => list.toSorted((a, b) => a.function.name.localeCompare(b.function.name));

/** Writes a peer's tools and checks its list. Gives the environment of its lister. */
function prepare(peer, tools, shared) {
  const module = new URL(`${peer}.mjs`, shared.REGISTRY_MODULE);
  if (peer in TOOL_MODULES) writeFileSync(module, TOOL_MODULES[peer](tools));
  const env = { ...shared, TOOLS_MODULE: module.href };
  const printed = execFileSync(process.execPath, [here("print-list.mjs"), peer], { env, maxBuffer: 2 ** 26 });
  const expected = byName(
    tools.map(({ name, description, parameters }) => ({
      type: "function",
      function: { name, description, parameters },
    })),
  );
  const listed = byName(JSON.parse(printed));
  assert.equal(listed.length, expected.length, `${peer} lists another number of tools`);
  for (const [index, entry] of listed.entries()) assert.deepEqual({ [peer]: entry }, { [peer]: expected[index] });
  return env;
}

const timed = (lister, env) => () => {
  const started = performance.now();
  execFileSync(process.execPath, [here(`listers/${lister}.mjs`)], { env });
  return performance.now() - started;
};

export async function measureStartup(url, report) {
  const tools = variedTools(1_000);
  const shared = environmentOf(url, writeDefinitions(tools.map(yamlDefinition)));
  const lister = (peer) => [peer, timed(peer, prepare(peer, tools, shared))];
  const always = [["empty process", timed("empty", shared)], lister("hermes-compile")];
  for (const series of SERIES) {
    const ms = await interleave(series.rounds, Object.fromEntries([...always, ...series.peers.map(lister)]));
    const added = (peer) => ms[peer].map((value, round) => value - ms["empty process"][round]);
    report.figures("A new process that imports 1,000 tools and lists them", medians(ms), "ms");
    if (series === SERIES[0])
      report.atMost("against an empty process", medianRatio(ms["hermes-compile"], ms["empty process"]), 2.5);
    for (const peer of series.peers)
      report.atMost(`added time against ${peer}`, medianRatio(added("hermes-compile"), added(peer)), 0.1);
  }
}
