import assert from "node:assert/strict";
import jsonata from "jsonata";
import { lowerJsonata } from "../../dist/compiler/lower/jsonata/lower.js";
import { compilePlan } from "../../dist/runtime/jsonata/lowered/run.js";
import { interleave, medians } from "../support.mjs";
import { REPLIES, TRANSFORMS } from "../workload.mjs";

const PROJECTIONS = {
  "four fields": TRANSFORMS.search_issues,
  "filter and conditional":
    'issues[fields.status.name != "Done"].{ "key": key, "who": fields.assignee ? fields.assignee.displayName : "nobody" }',
  "sort and functions":
    'issues^(>fields.votes).{ "title": key & ": " & $substring(fields.summary, 0, 20), "labels": $join(fields.labels, ",") }',
};

/** Both run in this thread, so the interpreter is not charged for its worker. */
export async function measureTransforms(_url, report) {
  const body = JSON.parse(REPLIES.large);
  for (const [name, source] of Object.entries(PROJECTIONS)) {
    const interpreted = jsonata(source);
    const lowered = compilePlan(lowerJsonata(jsonata(source).ast()).plan);
    const runLowered = () => lowered(body, { args: {} }, true);
    assert.equal(JSON.stringify(runLowered()), JSON.stringify(await interpreted.evaluate(body)));
    const timed = (times, run) => async () => {
      const started = performance.now();
      await run(times);
      return ((performance.now() - started) * 1000) / times;
    };
    const measures = {
      interpreter: timed(100, async (times) => {
        for (let time = 0; time < times; time++) await interpreted.evaluate(body);
      }),
      lowered: timed(2_000, (times) => {
        for (let time = 0; time < times; time++) runLowered();
      }),
    };
    const microseconds = medians(await interleave(15, measures));
    report.figures(`A projection of 50 rows: ${name}`, microseconds, "µs");
    report.atLeast("times faster", microseconds.interpreter / microseconds.lowered, 20);
  }
}
