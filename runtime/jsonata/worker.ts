// Runs JSONata off the main thread, where a runaway expression can be ended. Bundled into `worker-source.js`.
import { parentPort } from "node:worker_threads";
import jsonata from "jsonata";
import { BoundedCache } from "../core/bounded-cache.js";
import { messageOf } from "../core/failure.js";
import { isRecord } from "../core/json/value.js";
import type { Answer, Job } from "../platform/worker-protocol.js";
import { base64Text } from "./base64-text.js";
import { type Bindings, compilePlan, DEFERRED, type LoweredRun } from "./lowered/run.js";
import { resultsOf } from "./results-binding.js";
import { checkMemory, guardBuiltIns, OutOfMemory } from "./worker-memory.js";

const AFTER_EACH_STEP = Symbol.for("jsonata.__evaluate_exit") as unknown as string;
const parsed = new BoundedCache<string, jsonata.Expression>(1_000);
const compiled = new BoundedCache<string, LoweredRun>(1_000);

let isWanted = false;

function parse(source: string): jsonata.Expression {
  const expression = jsonata(source);
  expression.registerFunction("base64text", base64Text, "<s-:s>");
  expression.assign(AFTER_EACH_STEP, (_node: unknown, _input: unknown, _frame: unknown, result: unknown) => {
    // When one branch fails, its siblings run on, and an endless one would hold up the next job.
    if (!isWanted) throw new Error("The job is over.");
    checkMemory(result);
  });
  return expression;
}

function refuseFunctions(_key: string, value: unknown): unknown {
  if (
    typeof value === "function" ||
    (isRecord(value) && (value._jsonata_lambda === true || value._jsonata_function === true))
  ) {
    throw new Error("the result holds a function, which is not a JSON value");
  }
  return value;
}

async function answer({ source, lowered, json, asList, each }: Job): Promise<Answer> {
  try {
    const [input, bindings] = JSON.parse(json) as [unknown, Bindings];
    if (lowered !== undefined && !each) {
      const value = compiled.obtain(source, () => compilePlan(lowered, true))(input, bindings, asList);
      if (value !== DEFERRED) return { json: JSON.stringify(value) };
    }
    const expression = parsed.obtain(source, parse);
    const evaluate = (subject: unknown): Promise<unknown> =>
      expression.evaluate(subject, { ...bindings, results: resultsOf(subject) });
    if (each) {
      const results: unknown[][] = [];
      for (const item of input as unknown[])
        results.push([await evaluate(item)].filter((value) => value !== undefined));
      return { json: JSON.stringify(results, refuseFunctions) };
    }
    const result = await evaluate(input);
    // One match of `rows.[a, b]` is an array, but it is an item and not the list.
    const isOneRow = asList && Array.isArray(result) && "cons" in result;
    return { json: JSON.stringify(isOneRow ? [result] : result, refuseFunctions) };
  } catch (thrown) {
    if (thrown instanceof OutOfMemory || /^Invalid (?:string|array) length/.test(messageOf(thrown)))
      return { outOfMemory: true };
    const { position } = thrown as { position?: number };
    return { error: `${messageOf(thrown)}${position === undefined ? "" : ` (at character ${position})`}` };
  }
}

guardBuiltIns();
parentPort?.on("message", async (job: Job) => {
  isWanted = true;
  const result = await answer(job);
  isWanted = false;
  parentPort?.postMessage(result);
});
parentPort?.postMessage("ready");
