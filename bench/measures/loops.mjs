import assert from "node:assert/strict";
import { Agent, request } from "undici";
import { environmentOf, interleave, medianRatio, medians, writeDefinitions } from "../support.mjs";
import { REPLIES, TOKEN } from "../workload.mjs";

const ROUNDS = 31;
const WARM_UP_ROUNDS = 5;
const CONCURRENCY = 10;
const IDS = Array.from({ length: 20 }, (_, index) => index);
const EXPECTED = IDS.map((id) => ({ id, user: JSON.parse(REPLIES.small) }));

const step = { id: "all", tool: "read_one", for_each: "args.ids", args: { id: "{{item}}" }, concurrency: CONCURRENCY };
const TOOLS = [
  {
    name: "read_one",
    description: "Read one.",
    parameters: { id: { type: "integer", required: true } },
    execution: { url: "/slow/{{id}}" },
  },
  {
    name: "read_all",
    description: "Read each.",
    parameters: { ids: { type: "array", items: { type: "integer" }, required: true } },
    execution: { type: "steps", steps: [step] },
  },
];

/** Each worker takes the next item as soon as it is free, which is quicker than batches. */
async function byHand(url, dispatcher) {
  const results = [];
  const remaining = IDS.entries();
  const work = async () => {
    for (const [index, id] of remaining) {
      const { body } = await request(`${url}/slow/${id}`, {
        dispatcher,
        headers: { authorization: `Bearer ${TOKEN}` },
      });
      results[index] = await body.json();
    }
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, work));
  return results;
}

const timed = (run) => async () => {
  const start = performance.now();
  const results = await run();
  const elapsed = performance.now() - start;
  assert.deepEqual(results, EXPECTED);
  return elapsed;
};

export async function measureLoops(url, report) {
  const env = environmentOf(url, writeDefinitions(TOOLS));
  const registry = (await import(env.REGISTRY_MODULE)).createRegistry({ env });
  const agent = new Agent();
  const sides = {
    for_each: timed(async () => (await registry.call("read_all", { ids: IDS })).data),
    "Promise.all": timed(() => byHand(url, agent)),
  };
  await interleave(WARM_UP_ROUNDS, sides);
  const times = await interleave(ROUNDS, sides);
  const ratios = times.for_each.map((time, round) => time / times["Promise.all"][round]);
  report.figures(`${IDS.length} slow reads, ${CONCURRENCY} at once`, medians(times), "ms");
  report.figures("Their ratio in a round", { lowest: Math.min(...ratios), highest: Math.max(...ratios) }, "times");
  report.atMost("against Promise.all", medianRatio(times.for_each, times["Promise.all"]), 1.2);
  await Promise.all([registry.close(), agent.close()]);
}
