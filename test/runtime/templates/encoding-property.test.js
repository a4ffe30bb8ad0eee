import fc from "fast-check";
import { expect, test } from "vitest";
import { httpTool } from "../../support/runtime.js";

const awkward = fc.constantFrom(
  ..."./\\%?#&=+ \t\r\n\0\"'{}$;,é語😀",
  "..",
  "%2e",
  "{{v}}",
  "${API}",
  "\ud800",
  "\u00a0",
);
const strings = fc.oneof(fc.string({ unit: awkward, maxLength: 6 }), fc.string({ unit: "binary" }), fc.string());

const unfitForUrl = (text) => !text.isWellFormed();
const unfitForHeader = (text) => /[^\t\x20-\x7e\xa0-\xff]|^[ \t]|[ \t]$/.test(text);

test.each([
  {
    position: "path",
    execution: { url: "${API}/a/{{v}}/b" },
    read: ({ url }) => decodeURIComponent(/^\/a\/([^/?#]*)\/b$/.exec(url)[1]),
    mayRefuse: (text) => unfitForUrl(text) || ["", ".", ".."].includes(text),
  },
  {
    position: "query",
    execution: { params: { v: "{{v}}" } },
    read: ({ query }) => query.get("v"),
    mayRefuse: unfitForUrl,
  },
  {
    position: "query in the url",
    execution: { url: "${API}/x?v={{v}}&w=1" },
    read: ({ query }) => query.get("v"),
    mayRefuse: unfitForUrl,
  },
  {
    position: "header",
    execution: { headers: { "X-V": "{{v}}" } },
    read: ({ headers }) => headers["x-v"],
    mayRefuse: unfitForHeader,
  },
  {
    position: "body",
    execution: { method: "POST", body: { v: "<{{v}}>" } },
    read: ({ body }) => JSON.parse(body).v.slice(1, -1),
    mayRefuse: () => false,
  },
])(
  "any string arrives intact in a $position, or is refused with nothing sent",
  async ({ execution, read, mayRefuse }) => {
    const { api, call } = await httpTool({ parameters: { v: { type: "string", required: true } }, execution });
    const property = fc.asyncProperty(strings, async (v) => {
      api.requests.length = 0;
      const result = await call({ v });
      if (result.ok) expect(api.requests.map(read)).toEqual([v]);
      else expect([result.error.code, mayRefuse(v), api.requests]).toEqual(["invalid_arguments", true, []]);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  },
);
