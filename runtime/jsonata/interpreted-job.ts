import jsonata from "jsonata";
import { BoundedCache } from "../core/bounded-cache.js";
import { base64Of, binaryStringOf, fromBase64, fromBinaryString } from "../core/bytes.js";
import { messageOf } from "../core/failure.js";
import { isRecord } from "../core/json/value.js";
import type { Answer, Job } from "../platform/worker-protocol.js";
import { base64Text } from "./base64-text.js";
import type { Bindings } from "./lowered/run.js";
import { answerLowered } from "./lowered-job.js";
import { OutOfMemory } from "./out-of-memory.js";
import { resultsOf } from "./results-binding.js";

const AFTER_EACH_STEP = Symbol.for("jsonata.__evaluate_exit") as unknown as string;
const parsed = new BoundedCache<string, jsonata.Expression>(1_000);

/** That of the one job that is running. */
let checkStep: ((result: unknown) => void) | undefined;

function parse(source: string): jsonata.Expression {
  const expression = jsonata(source);
  const register = (name: string, convert: (text: string) => string | undefined) =>
    expression.registerFunction(name, (text?: string) => (text === undefined ? undefined : convert(text)), "<s-:s>");
  register("base64text", base64Text);
  // The library's own two need `window` or `Buffer`, and Workers has neither.
  register("base64encode", (text) => base64Of(fromBinaryString(text)));
  register("base64decode", (text) => binaryStringOf(fromBase64(text)));
  expression.assign(AFTER_EACH_STEP, (_node: unknown, _input: unknown, _frame: unknown, result: unknown) => {
    // When one branch fails, its siblings run on, and an endless one would hold up the next job.
    if (!checkStep) throw new Error("The job is over.");
    checkStep(result);
  });
  return expression;
}

const timeAt = (date: number) => ({
  millis: () => date,
  now: (picture?: string, zone?: string) =>
    jsonata("$fromMillis($date, $picture, $zone)").evaluate(null, { date, picture, zone }),
});

function refuseFunctions(_key: string, value: unknown): unknown {
  if (
    typeof value === "function" ||
    (isRecord(value) && (value._jsonata_lambda === true || value._jsonata_function === true))
  ) {
    throw new Error("the result holds a function, which is not a JSON value");
  }
  return value;
}

/** One job at a time. `afterStep` sees each value that the interpreter makes, and throws to end the job. */
export async function answerJob(job: Job, afterStep: (result: unknown) => void): Promise<Answer> {
  const { source, json, asList, each, fixedDate } = job;
  checkStep = afterStep;
  try {
    const [input, bindings] = JSON.parse(json) as [unknown, Bindings];
    const answer = answerLowered(job, input, bindings);
    if (answer) return answer;
    const expression = parsed.obtain(source, parse);
    const evaluate = (subject: unknown): Promise<unknown> =>
      expression.evaluate(subject, {
        ...bindings,
        ...(fixedDate !== undefined && timeAt(fixedDate)),
        results: resultsOf(subject),
      });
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
  } finally {
    checkStep = undefined;
  }
}
