// On the web a match cannot be stopped, so it starts only after a rehearsal has ended in time.
import { fullFormats } from "ajv-formats/dist/formats.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compilePattern } from "../../../dist/runtime/arguments/pattern-cost.js";
import { rehearsalOf } from "../../../dist/runtime/arguments/pattern-rehearsal.js";
import { onWeb } from "./web-validator.js";

const RUNS = { seed: Number(process.env.SEED ?? 11), numRuns: Number(process.env.RUNS ?? 2_000) };
const NOTES = "Some words. ".repeat(5_000);

/** A long text beside it must not count against the value. */
function textsOf(v, value, allowUnboundedWork) {
  const { call } = onWeb({ type: "object", properties: { v, notes: { type: "string" } } }, allowUnboundedWork);
  return call({ v: value, notes: NOTES }).problems.map(({ path, text }) => `${path.join(".")} ${text}`);
}

test.each([
  ["^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$", "123e4567-e89b-12d3-a456-426614174000"],
  ["^[a-z]+(-[a-z]+)*$", `${"quite-a-long-slug-".repeat(100)}end`],
  ["^\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])$", "2030-01-31"],
  ["^[\\w.+-]+@([\\w-]+\\.)+[a-z]{2,}$", "first.middle.last+newsletters@mail.department.example.com"],
  ["^v?(0|[1-9]\\d*)(\\.(0|[1-9]\\d*)){2}(?:-[\\da-z-]+(?:\\.[\\da-z-]+)*)?$", "v10.20.30-rc.1"],
  ["^(?=.*[A-Z])(?=.*\\d)(?!.*\\s)[\\w\\_]{8,64}$", "Correct_horse_battery_staple_1"],
  ["^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$", "YWJj".repeat(25_000)],
  ["^[a-z]*$", "a".repeat(3_000_000)],
])("%s takes an ordinary value, and says what is wrong with another", (pattern, value) => {
  expect(textsOf({ pattern }, value)).toEqual([]);
  expect(textsOf({ pattern }, `${value} !`)).toEqual([expect.stringContaining("v must match the pattern")]);
});

test("long prose, lists, keys and formats are not refused", () => {
  expect(textsOf({ pattern: ".*\\S.*" }, NOTES)).toEqual([]);
  expect(textsOf({ items: { format: "uuid" } }, Array(5_000).fill("123e4567-e89b-12d3-a456-426614174000"))).toEqual([]);
  expect(textsOf({ patternProperties: { "^x(-[a-z]+)+$": { type: "integer" } } }, { "x-a-b": 1 })).toEqual([]);
  expect(textsOf({ format: "url" }, `https://docs.example.com/${"a-page/".repeat(50)}?at=10:30`)).toEqual([]);
  expect(textsOf({ format: "email" }, "first.last@example.com")).toEqual([]);
});

const HARD = `${"a".repeat(60)}!`;

test.each([
  [{ pattern: "^(a+)+$" }, HARD],
  [{ pattern: "^(?=(a|a)*$)" }, HARD],
  [{ pattern: "(?<=^b(a+)+)!" }, HARD],
  [{ pattern: "^(a*)*\\1$" }, HARD],
  [{ pattern: "a*a*a*a*a*a*a*a*b" }, HARD],
  [{ pattern: "\\s+$" }, `${" ".repeat(100_000)}a`],
  [{ not: { pattern: "^(a+)+$" } }, HARD],
  [{ patternProperties: { "^(a+)+$": { type: "string" } } }, { [HARD]: 1 }],
  [{ items: { pattern: "^(a+)+$|!" } }, Array(1_000).fill(`${"a".repeat(16)}!`)],
  [{ format: "url" }, `http://${":".repeat(100_000)}`],
])("%j is refused on a value that would hold the thread", (v, value) => {
  expect(textsOf(v, value)).toEqual([expect.stringMatching(/^v could not be checked against .*allowUnboundedWork/)]);
});

test("allowUnboundedWork lets any match start", () => {
  const v = { pattern: "^(['\"]).*\\1$" };
  expect(textsOf(v, "'a'")).toEqual([expect.stringContaining("allowUnboundedWork")]);
  expect(textsOf(v, "'a'", true)).toEqual([]);
  expect(textsOf(v, "'a", true)).toEqual([expect.stringContaining("must match the pattern")]);
});

const ATOMS = String.raw`a a b . \d \w \_ \- \( \x61 \u0062 (?:\u{61}) \p{L} [ab] [^a] [\])|] [] [^] 😀 \ud83d\ude00 { ] \cJ \0`;
const { pattern } = fc.letrec((tie) => {
  const quantifier = fc.constantFrom("", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,}", "{1,2}?");
  const group = (...openings) => fc.tuple(fc.constantFrom(...openings), tie("pattern"), fc.constant(")"));
  const term = fc.oneof(
    { maxDepth: 2, depthIdentifier: "term" },
    { arbitrary: fc.tuple(fc.constantFrom(...ATOMS.split(" ")), quantifier), weight: 4 },
    { arbitrary: fc.tuple(fc.constantFrom("^", "$", "\\b", "|", "|")), weight: 2 },
    { arbitrary: fc.tuple(group("(", "(?:"), quantifier), weight: 2 },
    { arbitrary: group("(?=", "(?!", "(?<=", "(?<!"), weight: 1 },
  );
  return { pattern: fc.array(term, { maxLength: 4 }).map((terms) => terms.flat(2).join("")) };
});
const text = fc.string({ unit: fc.constantFrom(..."aaabb1_-(]{\n😀"), maxLength: 6 });

// A rehearsal that took a way which the engine does not could end early, and let a slow match start.
test("a rehearsal comes to the engine's verdict", () => {
  const verdicts = { true: 0, false: 0 };
  const property = fc.property(pattern, fc.boolean(), fc.array(text, { minLength: 5 }), (source, isWhole, texts) => {
    const regex = compilePattern(isWhole ? `^(?<all>${source})$` : source);
    const rehearse = rehearsalOf(regex);
    for (const one of texts) {
      // V8 can also find an empty match between the halves of a character, which only ends its work sooner.
      if (regex.unicode && one[regex.exec(one)?.index] === "\ude00") continue;
      verdicts[regex.test(one)]++;
      expect(rehearse(one, { steps: 5_000_000 })).toBe(regex.test(one));
    }
  });
  fc.assert(property, RUNS);
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(RUNS.numRuns);
});

test("every format that is a regex can be rehearsed", () => {
  const regexes = Object.values(fullFormats).filter((format) => format instanceof RegExp);
  expect(regexes.length).toBeGreaterThan(10);
  for (const regex of regexes) {
    for (const one of ["HTTP://Example.com/a", "a@example.com", "::1", "10.0.0.1", "P1D", "/a"]) {
      expect(rehearsalOf(regex)(one, { steps: 100_000 })).toBe(regex.test(one));
    }
  }
});
