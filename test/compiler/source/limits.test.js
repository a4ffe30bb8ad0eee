import { describe, expect, test } from "vitest";
import { diagnosticsOf, loadModule } from "../../support/project.js";

const POST = "name: t\ndescription: A tool.\nexecution:\n  method: POST\n  url: ${API}/x\n";
const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
const check = (tool) => diagnosticsOf({ "definitions/t.yaml": tool });
const refusal = (code, limit) => [expect.objectContaining({ code, message: expect.stringContaining(limit) })];

test("a file may hold 5 MB", () => {
  const full = `${POST}#`.padEnd(5 * 2 ** 20, "x");
  expect(check(full)).toEqual([]);
  expect(check(`${full}x`)).toEqual(refusal("file_too_large", "5 MB"));
});

// The tool and its execution are the first two levels.
test.each([
  ["brackets", (depth) => `${POST}  body: ${"[".repeat(depth - 2)}1${"]".repeat(depth - 2)}\n`],
  ["dashes", (depth) => `${POST}  body:\n    ${"- ".repeat(depth - 2)}1\n`],
  ["keys", (depth) => `${POST}  body:\n${lines(depth - 2, (level) => `${" ".repeat(level + 3)}a:`)}`],
])("%s may nest 64 levels", (_, nested) => {
  expect(check(nested(64))).toEqual([]);
  for (const depth of [65, 2500]) expect(check(nested(depth))).toEqual(refusal("too_deep", "64"));
});

describe("aliases", () => {
  const used = (count) =>
    `${POST}  body:\n    - &shared { a: [1, 2], b: text }\n${lines(count, () => "    - *shared")}`;

  test("a file may hold 1,000", () => {
    expect(check(used(100))).toEqual([]);
    expect(check(used(1000))).toEqual([]);
    expect(check(used(1001))).toEqual(refusal("too_many_aliases", "1,000"));
  });

  test("a few cannot stand for gigabytes", () => {
    const laughs = lines(12, (level) => `    - &a${level + 1} [${`*a${level},`.repeat(9)}]`);
    expect(check(`${POST}  body:\n    - &a0 lol\n${laughs}`)).toEqual(refusal("too_many_aliases", "expand"));
  });

  test("they count towards the depth", () => {
    const chain = lines(70, (level) => `    - &a${level + 1} [*a${level}]`);
    expect(check(`${POST}  body:\n    - &a0 1\n${chain}`)).toEqual(refusal("too_deep", "64"));
  });

  test("one cannot contain itself", () => {
    expect(check(`${POST}  body: &a [*a]\n`)).toEqual(refusal("invalid_alias", "its own anchor"));
  });
});

// At these sizes, quadratic work would outlast the test's timeout, and recursion would overflow the stack.
describe("large input below the limits", () => {
  test("a duplicate is found among 100,000 keys", () => {
    const found = check(`${POST}  body:\n${lines(100_000, (index) => `    k${index}: 1`)}    k7: 2\n`);
    expect(found).toMatchObject([{ code: "duplicate_key", line: 100_007 }]);
  });

  test("a chain of 20,000 includes with pins resolves", async () => {
    const chain = lines(20_000, (index) => `  s${index + 1}: { includes: [s${index}] }`);
    const { toolsets } = await loadModule({
      "definitions/t.yaml": `${POST}  body: "{{a}}"\nparameters: { a: { type: integer } }\n`,
      "toolsets.yaml": `toolsets:\n  s0: { tools: [t], config: { t.a: 1 } }\n  other: { config: { t.a: 2 } }\n${chain}`,
    });
    expect(toolsets.s20000).toEqual(["t"]);
  });
});
