// Runs JSONata's public test suite through the lowered plans and through the interpreter's worker.
// Usage: node scripts/jsonata-suite.mjs DIR, where DIR holds the suite's groups/ and datasets/.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import jsonata from "jsonata";
import { INTERPRETER } from "../dist/runtime/jsonata/interpreter.js";
import { runInterpreted, runLowered } from "../test/support/jsonata-paths.js";

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: node scripts/jsonata-suite.mjs DIR");
  process.exit(2);
}

/** The suite is that of 2.2.2. Since 2.3.0, `%` no longer makes a path flatten the rows that it constructs. */
const CHANGED_RESULTS = new Map([
  [
    "Account.Order.Product.[`Product Name`, %.OrderID]",
    [
      ["Bowler Hat", "order103"],
      ["Trilby hat", "order103"],
      ["Bowler Hat", "order104"],
      ["Cloak", "order104"],
    ],
  ],
]);

const read = (...path) => readFileSync(join(folder, ...path), "utf8");

function* readCases() {
  for (const group of readdirSync(join(folder, "groups")).sort()) {
    for (const file of readdirSync(join(folder, "groups", group)).filter((name) => name.endsWith(".json"))) {
      for (const [index, spec] of [JSON.parse(read("groups", group, file))].flat().entries()) {
        const expression = spec.expr ?? read("groups", group, spec["expr-file"]);
        const input = spec.dataset ? JSON.parse(read("datasets", `${spec.dataset}.json`)) : spec.data;
        const result = CHANGED_RESULTS.get(expression) ?? spec.result;
        yield {
          ...spec,
          result,
          name: `${group}/${file}#${index}`,
          source: withBindings(expression, spec.bindings),
          input,
        };
      }
    }
  }
}

/** A transform has no bindings of its own choosing, so the case's become variables. */
function withBindings(expression, bindings = {}) {
  const lets = Object.entries(bindings).map(([name, value]) => `$${name} := ${JSON.stringify(value)}; `);
  return lets.length === 0 ? expression : `(${lets.join("")}${expression})`;
}

function parses(source) {
  try {
    return Boolean(jsonata(source));
  } catch {
    return false;
  }
}

const sorted = (value) => (Array.isArray(value) ? value.map((item) => JSON.stringify(item)).sort() : value);

function meets(spec, outcome) {
  if (spec.code || spec.error) return "error" in outcome;
  if ("error" in outcome) return false;
  return spec.unordered
    ? isDeepStrictEqual(sorted(outcome.value), sorted(spec.result))
    : isDeepStrictEqual(outcome.value, spec.result);
}

/** The interpreter used directly, for a case whose expected result does not hold as a transform's. */
async function runDirectly(source, input) {
  try {
    const json = JSON.stringify(await jsonata(source).evaluate(input));
    return { value: json === undefined ? undefined : JSON.parse(json) };
  } catch (error) {
    return { error: error.message };
  }
}

const pool = INTERPRETER.open();
const counts = { passed: 0, failed: 0, valid: 0, lowered: 0, deferred: 0, deferredErrors: 0 };
const excused = { guards: 0, noInput: 0 };

/** The memory limit also counts what earlier cases left in the worker. Exceeding it ends that worker, so try a new one. */
async function runInWorker({ name, source, input }) {
  const outcome = await runInterpreted(pool, source, input, { args: {} });
  if (!outcome.error?.startsWith("it needed more memory")) return outcome;
  const again = await runInterpreted(pool, source, input, { args: {} });
  if (again.error !== outcome.error) console.log(`Note: ${name} exceeded the memory limit only in a used worker.`);
  return again;
}

/** What is wrong, if anything. */
async function judge(spec) {
  const { source, input } = spec;
  const lowered = parses(source) ? runLowered(source, input, { args: {} }) : undefined;
  if (lowered) counts.valid++;
  if (lowered && !lowered.reason) counts.lowered++;
  if (lowered?.deferred) counts.deferred++;
  if (lowered?.deferred && (spec.code || spec.error)) counts.deferredErrors++;
  const interpreted = await runInWorker(spec);
  const isSame = isDeepStrictEqual(lowered, interpreted) && JSON.stringify(lowered) === JSON.stringify(interpreted);
  if (lowered && "value" in lowered && !isSame) {
    return `lowered ${JSON.stringify(lowered)}, interpreted ${JSON.stringify(interpreted)}`;
  }
  if (meets(spec, interpreted)) return undefined;
  if (spec.code === "U1001" && spec.depth) excused.guards++;
  else if (input === undefined && meets(spec, await runDirectly(source, input))) excused.noInput++;
  else return `expected ${JSON.stringify(spec.code ?? spec.error ?? spec.result)}, got ${JSON.stringify(interpreted)}`;
  return undefined;
}

for (const spec of readCases()) {
  const problem = await judge(spec);
  counts[problem ? "failed" : "passed"]++;
  if (problem) console.log(`FAIL ${spec.name}: ${spec.source.slice(0, 200)}\n  ${problem.slice(0, 400)}`);
}
await pool.close();

const share = ((100 * counts.lowered) / counts.valid).toFixed(1);
console.log(`Lowered: ${counts.lowered} of the ${counts.valid} cases that parse (${share}%).`);
console.log(`Deferred at run time: ${counts.deferred} of those, of which ${counts.deferredErrors} expect an error.`);
console.log(
  `Compared only with each other: ${excused.noInput} cases that need no input at all, where a transform gets null, ` +
    `and ${excused.guards} that need the suite's own depth limit.`,
);
console.log(`jsonata: ${counts.passed} passed, ${counts.failed} failed`);
process.exitCode = counts.failed > 0 || counts.passed === 0 ? 1 : 0;
