import { expect, test } from "vitest";
import { analyze } from "../../../dist/compiler/project/analyze.js";
import { registryOf, sourcesOf, toolFiles } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const execution = { url: "/x" };
const expression = { execution: { type: "expression" }, output: { transform: "1" } };

test("a service's keys reach tools of every type; lists add up, and null removes", () => {
  const { project, diagnostics } = analyze(
    sourcesOf({
      "definitions/_service.yaml": {
        requires_env: "A",
        secrets: ["S"],
        confirm: true,
        max_result_size_chars: 99,
        check: { url: "${A}/up" },
      },
      "definitions/in/_service.yaml": { requires_env: ["B"], check: { command: "git" } },
      "definitions/in/a.yaml": { name: "a", description: "A.", ...expression, secrets: ["T"] },
      "definitions/in/b.yaml": {
        name: "b",
        description: "B.",
        ...expression,
        confirm: false,
        check: null,
        requires_env: null,
        public: "S",
      },
    }),
  );
  expect(diagnostics).toEqual([]);
  const [a, b] = project.tools;
  expect(a).toMatchObject({
    requires: ["A", "B"],
    secrets: ["S", "T"],
    confirm: true,
    maxResultChars: 99,
    checks: [{ command: ["git"] }],
  });
  expect([b.requires, b.secrets, b.confirm, b.checks]).toEqual([undefined, undefined, undefined, undefined]);
});

test.each([
  [200, 5],
  [503, 0],
])("a service's check runs once, with its credentials: %i offers %i tools", async (status, count) => {
  const api = await startServer({ status, json: {} });
  const service = { base_url: "${API}", auth: { type: "bearer", token: "${KEY}" }, check: { url: "/up" } };
  const files = toolFiles([
    { name: "plain", execution },
    { name: "own_header", execution: { ...execution, headers: { Accept: "text/csv" } } },
    { name: "elsewhere", execution: { url: "${OTHER}/x", auth: { type: "bearer", token: "${OTHER_KEY}" } } },
    { name: "local", ...expression },
    { name: "face", extends: "plain" },
  ]);
  const env = { API: api.url, KEY: "key-000001", OTHER: api.url, OTHER_KEY: "key-000002" };
  const registry = await registryOf([], { env }, { ...files, "definitions/_service.yaml": service });
  expect(await registry.tools()).toHaveLength(count);
  expect(api.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([["/up", "Bearer key-000001"]]);
});

test("the login of a service with a check and confirm needs neither", async () => {
  const api = await startServer({ json: { sid: "session-0001" } });
  const auth = { type: "session", tool: "login", token: "sid" };
  const files = toolFiles([
    { name: "login", internal: true, execution: { method: "POST", url: "/login", auth: null } },
    { name: "plain", execution },
    { name: "face", extends: "plain" },
    { name: "local", ...expression },
  ]);
  const service = { base_url: "${API}", auth, check: { url: "/up" }, confirm: true };
  const options = { env: { API: api.url }, approve: () => true };
  const registry = await registryOf([], options, { ...files, "definitions/_service.yaml": service });
  expect(await registry.tools()).toHaveLength(3);
  await registry.call("face", {});
  expect(api.requests.map(({ url }) => url)).toEqual(["/login", "/up", "/x"]);
});
