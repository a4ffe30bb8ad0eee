import { expect, test } from "vitest";
import { diagnosticsOf, toolFiles } from "../../support/project.js";

const codesOf = (transform) =>
  diagnosticsOf(toolFiles({ execution: { url: "${API}/x" }, output: { transform } })).map(({ code }) => code);

test.each([
  ['$match(text, /a/).match ?? "none"', ["jsonata_syntax"]],
  ['$replace(text, /a/, "b") ?: "none"', ["jsonata_syntax"]],
  ['text ?? $match("a", /a/).match', []],
  ['($found := $match(text, /a/).match; $found ?? "none")', []],
])("a regex that JSONata would lose is refused: %s", (transform, codes) => {
  expect(codesOf(transform)).toEqual(codes);
});
