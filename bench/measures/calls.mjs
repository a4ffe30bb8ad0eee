import assert from "node:assert/strict";
import { interleave, medianRatio, medians, peerEnvironment, startChild } from "../support.mjs";
import { CALLS, PROJECTIONS, REPLIES } from "../workload.mjs";

const PEERS = ["bare-dispatcher", "hand-written", "hermes-compile", "plain-libraries", "utcp", "langchain"];
/** The engine optimises each process a little differently, so each peer gets several. */
const PROCESSES = 3;
const ROUNDS = 15;
const SIZES = { small: { warmUp: 8_000, round: 1_000 }, large: { warmUp: 1_500, round: 250 } };

const byPeer = (make) => Object.fromEntries(PEERS.map((peer, index) => [peer, make(peer, index)]));

/** Samples by workload and peer, from one new process for each peer. */
async function sample(env) {
  const clients = await Promise.all(PEERS.map((peer) => startChild("client.mjs", [peer, "2"], { env })));
  const samples = {};
  for (const [workload, { warmUp, round }] of Object.entries(SIZES)) {
    const expected = JSON.stringify(PROJECTIONS[CALLS[workload].tool](JSON.parse(REPLIES[workload])));
    const run = (client, calls) => async () => {
      const { microseconds, output } = await client.ask({ workload, calls });
      assert.equal(output, expected);
      return microseconds;
    };
    for (const client of clients) await run(client, warmUp)();
    samples[workload] = await interleave(
      ROUNDS,
      byPeer((_, index) => run(clients[index], round)),
    );
  }
  for (const client of clients) client.stop();
  return samples;
}

export async function measureCalls(url, report) {
  const env = peerEnvironment(url, 2);
  const runs = [];
  while (runs.length < PROCESSES) runs.push(await sample(env));
  for (const workload of Object.keys(SIZES)) {
    const cpu = byPeer((peer) => runs.flatMap((samples) => samples[workload][peer]));
    const against = (peer) => medianRatio(cpu["hermes-compile"], cpu[peer]);
    report.figures(`Client CPU a call, reply of ${REPLIES[workload].length} bytes`, medians(cpu), "µs");
    for (const peer of PEERS.slice(0, 2)) {
      const byProcess = runs.map(({ [workload]: own }, run) => [
        run + 1,
        medianRatio(own["hermes-compile"], own[peer]),
      ]);
      report.figures(`The spread against ${peer}, by process`, Object.fromEntries(byProcess), "times");
    }
    report.atMost("against the bare dispatcher", against("bare-dispatcher"), workload === "small" ? 1.5 : 1.25);
    report.atMost("against hand-written undici", against("hand-written"), workload === "small" ? 1 : 1.15);
    for (const peer of PEERS.slice(3))
      report.atMost(`against ${peer}`, against(peer), workload === "small" && peer !== "plain-libraries" ? 1 / 3 : 1);
  }
}
