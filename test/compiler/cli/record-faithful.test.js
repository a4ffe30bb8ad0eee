import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { cli, toolFiles, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const TOKEN = "sk_live_9fQ2xLm7Zp4Rt8Vw";
const KEY = "AKx81hd72kLq09sPzz31";
const R = "[redacted]";
const get = { url: "${API}/x", headers: { "x-key": "${API_TOKEN}" }, retry: { attempts: 1 } };
const parameters = { id: { type: "string", required: true } };
const HELPERS = [
  { name: "get", execution: get },
  { name: "send", parameters, execution: { ...get, method: "POST", body: { id: "{{id}}" } } },
  { name: "look", parameters, execution: { ...get, params: { id: "{{id}}" } } },
];

async function record(tool, replies, more = {}) {
  const api = await startServer(replies);
  const cwd = writeProject(toolFiles([{ ...tool, tests: [{ name: "one", ...more }] }, ...HELPERS]));
  const ran = await cli(["test", "--record", "--yes"], { cwd, env: { API: api.url, API_TOKEN: TOKEN } });
  const text = readFileSync(join(cwd, "definitions/t.yaml"), "utf8");
  return { ...ran, text, saved: parse(text).tests[0] };
}

const typed = (type, body) => ({ headers: { "content-type": type }, body });

test.each([
  [
    "yaml",
    typed("application/yaml", `k: ${TOKEN}\npassword: ${KEY}\nfold: "${TOKEN.slice(0, 10)}\\\n  ${TOKEN.slice(10)}"\n`),
    { k: R, password: R, fold: R },
  ],
  ["yaml", typed("text/plain", `password: >-\n  ${KEY}\nzip: "01"\n`), { password: R, zip: "01" }],
  [
    "csv",
    typed("text/csv", `user;api_key;password\nada;${KEY};two words\n`),
    [{ user: "ada", api_key: R, password: R }],
  ],
  [
    "csv",
    typed("application/octet-stream", Buffer.from(`\ufeffuser,api_key\nada,${KEY}\n`, "utf16le")),
    [{ user: "ada", api_key: R }],
  ],
  [
    "ndjson",
    typed("application/x-ndjson", `{"name":"DB_PASSWORD","value":"${KEY}"}\n{"a":1}\n`),
    [{ name: "DB_PASSWORD", value: R }, { a: 1 }],
  ],
])("a reply in %s is recorded with its values redacted (%#)", async (format, reply, value) => {
  const { status, saved, text } = await record({ execution: get, output: { format } }, reply);
  expect([status, saved.expect]).toEqual([0, value]);
  expect(text).not.toMatch(/Zp4Rt8Vw|kLq09|two words|base64/);
});

test("a secret that only reading puts together is refused", async () => {
  const reply = typed("application/xml", `<a>${TOKEN.slice(0, 12)}<![CDATA[${TOKEN.slice(12)}]]></a>`);
  const { status, stderr, saved } = await record({ execution: get }, reply);
  expect([status, saved]).toEqual([1, { name: "one" }]);
  expect(stderr).toContain("a secret is spelled");
});

const loop = (tool, more) => ({ id: "s", tool, for_each: '["a", "b", "c"]', args: { id: "{{item}}" }, ...more });
const steps = (...list) => ({ execution: { type: "steps", timeout: "1s", steps: list } });

test("a piece of a secret that a step sends on is not recorded", async () => {
  const tool = steps({ id: "y", tool: "get" }, loop("send", { for_each: '$split(steps.y.echo, "_")' }));
  const { text, stderr } = await record(tool, ({ body }) => ({ json: { echo: body || TOKEN } }));
  expect(text + stderr).not.toContain("Zp4Rt8Vw");
  expect(stderr).toContain("Not recorded");
});

test.each([
  [loop("send"), { reset: true }, { error: "outcome_unknown" }, /request 2, POST .* In doubt: 2/],
  [loop("send"), { hang: true }, {}, /In doubt: 2/],
  [loop("send", { on_error: "continue" }), { reset: true }, {}, /request 2, POST .* may have been applied/],
  [loop("look", { on_error: "continue" }), { reset: true }, {}, /makes 3 requests, but only 2/],
])("the loop %j with the reply %j is not recorded", async (step, lost, more, why) => {
  const replies = ({ url, body }) => (/id\W+b/.test(url + body) ? lost : { json: 1 });
  const { status, stderr, saved } = await record(steps(step), replies, more);
  expect([status, saved.response]).toEqual([1, undefined]);
  expect(stderr).toMatch(why);
});
