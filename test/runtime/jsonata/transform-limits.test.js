import { expect, test } from "vitest";
import { registryOf } from "../../support/project.js";
import { dataOf, echoTool, expectError, httpTool } from "../../support/runtime.js";

const toolOf = (name, transform) => echoTool(name, { output: { transform } });
const healthy = toolOf("healthy", "$sum([1..10].($ * 2))");
const doubled = (seed, times) => `$s := $reduce([1..${times}], function($a, $i) { $a & $a }, "${seed}")`;
const BACKTRACKING = `$contains("${"a".repeat(60)}!", /^(a+)+$/)`;

test("endless work ends at the time limit, while other calls go on", async () => {
  const registry = await registryOf([
    toolOf("regex", BACKTRACKING),
    toolOf("loop", "($f := function($n) { $f($n + 1) }; $f(0))"),
    healthy,
  ]);
  const runaways = [registry.call("regex"), registry.call("loop")];
  expect(await Promise.race([...runaways, registry.call("healthy")])).toEqual({ ok: true, data: 110 });
  for (const runaway of runaways) await expectError(runaway, "transform_error", "5 s");
  expect(await dataOf(registry.call("healthy"))).toBe(110);
});

test.each([
  ["string doubling", `(${doubled("a", 40)}; $s)`],
  ["$length of a wide string", `(${doubled("語", 25)}; $length($s))`],
  ["$split of a wide string", `(${doubled("語", 25)}; $count($split($s, "")))`],
  ["$join of wide strings", `(${doubled("語", 24)}; $join([1..100].$s))`],
  ["$string of wide strings", `(${doubled("語", 24)}; $string([1..100].$s))`],
  ["$sort of many long strings", `(${doubled("語", 24)}; $count($sort([1..200].($s & $))))`],
  ["flattening many long lists", "($a := [1..2000000]; $count([1..100].$a))"],
  ["array doubling", "$count($reduce([1..40], function($a, $i) { $append($a, $a) }, [1]))"],
  ["endless recursion", "($f := function($n) { 1 + $f($n + 1) }; $f(0))"],
])("%s ends at a limit, and the next call works", async (_, transform) => {
  const registry = await registryOf([toolOf("t", transform), healthy]);
  // On a busy machine the clock may run out first.
  expect((await expectError(registry.call("t"), "transform_error")).message).toMatch(/limit of (256 MB|5 s)/);
  expect(await dataOf(registry.call("healthy"))).toBe(110);
});

test("garbage does not count against the memory limit", async () => {
  const copies = `$sum([1..6].$count($split($s & $, "")))`;
  const registry = await registryOf(toolOf("t", `(${doubled("a", 23)}; ${copies})`));
  expect(await dataOf(registry.call("t"))).toBe(6 * 2 ** 23 + 6);
});

test("a $expr is under the same limits", async () => {
  const { api, call } = await httpTool({ execution: { params: { q: { $expr: `(${doubled("a", 40)}; $s)` } } } });
  await expectError(call(), "transform_error", "256 MB");
  expect(api.requests).toEqual([]);
});

test("the call's timeout ends a transform", async () => {
  const registry = await registryOf(toolOf("t", BACKTRACKING), { timeoutMs: 300 });
  await expectError(registry.call("t"), "timeout");
});
