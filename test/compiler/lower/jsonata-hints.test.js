import { expect, test } from "vitest";
import { diagnosticsOf, toolFiles } from "../../support/project.js";

const diagnose = (output) => diagnosticsOf(toolFiles({ execution: { url: "${API}/x" }, output }));

test.each([
  ["!ok", "$not(ok)"],
  ["not data.ok", "$not(data.ok)"],
  ["a == 1", "compares with ="],
  ["token = ${TOKEN}", "Variables are not read"],
  [".items[] | select(.id == 1)", "jq"],
  ["items | length", "jq"],
  ["$.items[?(@.id > 1)]", "JSONPath"],
  ["{{query}}", "not a template"],
  ['a = "no == here!" b', "Correct the JSONata"],
])("%s gets advice for its own language", (source, advice) => {
  expect(diagnose({ error_when: source })).toMatchObject([
    { code: "jsonata_syntax", hint: expect.stringContaining(advice) },
  ]);
});

test.each(["rows.reduce((a, b) => a + b)", "rows.map(r => this)", "rows.map(r => { log(r); return r; })"])(
  "the refusal of %s is in whole sentences",
  (transform) => {
    const sentence = expect.stringMatching(/[^.]\.$/);
    expect(diagnose({ transform })).toMatchObject([
      { code: "javascript_unsupported", message: sentence, hint: sentence },
    ]);
  },
);
