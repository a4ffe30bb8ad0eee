import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseXml } from "@rgrove/parse-xml";
import { expect, test } from "vitest";
import { cli, toolFiles, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const search = (tests) => ({
  parameters: { q: { type: "string" }, tags: { type: "array", items: { type: "string" } } },
  execution: {
    method: "POST",
    url: "${API}/search",
    auth: { type: "bearer", token: "${API_TOKEN}" },
    params: { tag: "{{tags}}", limit: 5 },
    body: { q: "{{q}}", options: { exact: true, depth: 2 } },
  },
  output: { transform: "hit" },
  tests,
});
const response = { body: { hit: { id: 1, title: "One" } } };

async function runTests(tools, args = [], { files, env } = {}) {
  const cwd = writeProject({ ...toolFiles(tools), ...files });
  return { cwd, ...(await cli(["test", ...args], { cwd, env })) };
}

test("it opens no connection and reads neither the environment nor .env", async () => {
  const api = await startServer();
  const request = { url: "https://api.test/search", headers: { Authorization: "Bearer test-api-token" } };
  const fixed = { name: "fixed", execution: { url: api.url }, check: { url: api.url }, tests: [{ response }] };
  const { status, stdout } = await runTests([search([{ request, response }]), fixed], [], {
    files: { ".env": "API_TOKEN=from-the-file\n" },
    env: { API: api.url, HTTPS_PROXY: api.url },
  });
  expect(stdout).toContain("2 tests: 2 passed, 0 failed");
  expect([status, api.connections]).toEqual([0, 0]);
});

test("tests of every kind pass", async () => {
  const get = (more) => ({ url: "${API}/x", ...more });
  const tools = [
    search([
      {
        args: { q: "x", tags: ["a", "b"] },
        request: {
          method: "post",
          url: "/search",
          params: { tag: ["a", "b"], limit: 5 },
          body: { options: { depth: 2 } },
        },
        response,
        expect: { title: "One", id: 1 },
      },
      { request: { params: { tag: null }, body: { q: null } }, response: { body: {} }, expect: null },
      { response: { status: 404 }, error: "http_error" },
      { args: { nope: 1 }, error: "invalid_arguments" },
      { env: { API_TOKEN: null }, error: "unavailable" },
      { response: { status: 429, headers: { "Retry-After": 3600 } }, error: "rate_limited" },
    ]),
    {
      name: "patient",
      execution: get({ timeout: "2h" }),
      tests: [{ response: [{ status: 429, headers: { "Retry-After": 3600 } }, { body: 1 }], expect: 1 }],
    },
    {
      name: "paged",
      execution: get({ pagination: { type: "link", max_items: 2 } }),
      tests: [
        {
          request: [{}, { params: { page: 2 } }],
          response: [{ headers: { link: '<${API}/x?page=2>; rel="next"' }, body: [1] }, { body: [2, 3] }],
          expect: { items: [1, 2], next_cursor: true },
        },
      ],
    },
    {
      name: "signed",
      internal: true,
      execution: get({ auth: { type: "oauth2", token_url: "${LOGIN}/t", client_id: "a", client_secret: "${SECRET}" } }),
      tests: [{ request: { url: "/x" }, response: { body: { id: 7 } }, expect: { id: 7 } }],
    },
    {
      name: "chain",
      confirm: true,
      execution: {
        type: "steps",
        steps: [
          { id: "a", tool: "signed" },
          { id: "b", tool: "t", args: { q: "{{steps.a.id}}" } },
        ],
      },
      tests: [
        { request: [{}, { body: { q: "7" } }], response: [{ body: { id: 7 } }, response], expect: response.body.hit },
      ],
    },
    {
      name: "either",
      execution: [{ url: "${FIRST}/a" }, { url: "${SECOND}/b" }],
      tests: [
        { request: { url: "/a" }, response },
        { env: { SECOND: "https://second.test" }, request: { url: "/b" }, response },
        { env: { FIRST: null }, request: { url: "${SECOND}/b" }, response },
      ],
    },
    {
      name: "upload",
      execution: get({
        method: "PUT",
        body_type: "multipart",
        body: { n: 1, f: { $file: { text: "a", filename: "a.txt" } } },
      }),
      tests: [{ request: { body: { n: 1, f: "a" } }, response }],
    },
    {
      name: "fetch",
      parameters: { url: { type: "string", required: true } },
      execution: { url: "{{url}}" },
      tests: [{ args: { url: "https://site.test/" }, response: { body: "text" }, expect: "text" }],
    },
  ];
  const { status, stdout, stderr } = await runTests(tools);
  expect(stdout + stderr).not.toContain("FAIL");
  expect(stdout).toContain("15 tests: 15 passed");
  expect(status).toBe(0);
});

test("each failure says what differs, on stdout and in JUnit", async () => {
  const { cwd, status, stdout } = await runTests(
    search([
      { name: "good", response },
      { name: "result <&>", response, expect: { title: "Two", id: 1 } },
      { name: "null", response, expect: null },
      { name: "request", request: { method: "PUT", params: { limit: 6 }, body: { options: { depth: 3 } } }, response },
      { name: "end of the path", request: { url: "/other" }, response },
      { name: "too few requests", request: [{}, {}], response },
      { name: "no error", response, error: "http_error" },
      { name: "an error", response: { status: 500, body: { message: "Oops" } }, expect: 1 },
      { name: "no response" },
    ]),
    ["--junit", "reports/junit.xml"],
  );
  expect(status).toBe(1);
  await expect(stdout).toMatchFileSnapshot("../../fixtures/test-failures.txt");
  const { root } = parseXml(readFileSync(join(cwd, "reports/junit.xml"), "utf8"));
  const cases = root.children[1].children.filter(({ name }) => name === "testcase");
  expect(root.attributes).toMatchObject({ tests: "9", failures: "8" });
  expect(cases[1].attributes).toMatchObject({ name: "result <&>", file: "definitions/t.yaml" });
  expect(cases[1].text).toContain('+   "title": "One"');
});

test("names choose the tools, and an unknown one fails", async () => {
  const tools = [search([{ response, expect: 0 }]), { ...search([{ response }]), name: "other" }];
  expect(await runTests(tools, ["other"])).toMatchObject({ status: 0, stdout: expect.stringContaining("1 passed") });
  expect(await runTests(tools, ["othr"])).toMatchObject({ status: 1, stderr: expect.stringContaining('"other"') });
});
