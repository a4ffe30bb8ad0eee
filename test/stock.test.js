// The shipped definitions, through the built command.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { cli, loadModule, root, writeProject } from "./support/project.js";
import { dataOf, expectError } from "./support/runtime.js";
import { startServer } from "./support/server.js";

const SLOW = { timeout: 60_000 };
const VARIABLES = [
  "GITEA_URL",
  "GITEA_TOKEN",
  "GITHUB_TOKEN",
  "HASS_URL",
  "HASS_TOKEN",
  "JIRA_URL",
  "JIRA_TOKEN",
  "SEARXNG_URL",
  "SLACK_BOT_TOKEN",
];
const definitions = join(root, "definitions");
const services = readdirSync(definitions);
const tools = readdirSync(definitions, { recursive: true })
  .filter((path) => path.endsWith(".yaml") && !path.endsWith("_service.yaml"))
  .map((path) => parse(readFileSync(join(definitions, path), "utf8"), { merge: true }));
const offered = tools.filter((tool) => !tool.internal);

async function expectToPass(args, directory) {
  const { status, stdout, stderr } = await cli([...args, "-C", directory]);
  expect(status, stdout + stderr).toBe(0);
  return stdout + stderr;
}

async function expectSoundProject(directory) {
  await expectToPass(["check", "--strict"], directory);
  expect(await expectToPass(["test"], directory)).toMatch(/\b[1-9]\d* passed/);
}

describe("the stock library", () => {
  test("passes check --strict and its own tests", SLOW, () => expectSoundProject(root));

  test("has a test of a successful call for every offered tool", () => {
    expect(offered.length).toBeGreaterThan(services.length);
    const untested = offered.filter(({ tests = [] }) => !tests.some((entry) => "expect" in entry));
    expect(untested.map(({ name }) => name)).toEqual([]);
  });

  test("tells its tools apart within 60 characters of their descriptions", () => {
    const openings = offered.map(({ description }) => description.slice(0, 60));
    expect(new Set(openings).size).toBe(openings.length);
  });

  test("keeps every tool that writes out of the read_only toolset", SLOW, async () => {
    const directory = writeProject();
    await expectToPass(["build", "-o", join(directory, "registry.mjs")], root);
    const { createRegistry } = await import(pathToFileURL(join(directory, "registry.mjs")).href);
    // Listing sends nothing, so any value will do.
    const env = Object.fromEntries(VARIABLES.map((name) => [name, "https://unused.test"]));
    const readers = await createRegistry({ env, enabledToolsets: ["read_only"] }).tools();
    const all = await createRegistry({ env, disabledToolsets: ["examples"] }).tools();
    expect(readers.length).toBeGreaterThan(0);
    expect(readers.map(({ name }) => name)).toEqual(all.filter(({ readOnly }) => readOnly).map(({ name }) => name));
  });

  // The tools' own tests have run above.
  test.each(services)("add %s gives a project that passes check --strict", SLOW, async (service) => {
    const directory = writeProject();
    await expectToPass(["add", service], directory);
    await expectToPass(["check", "--strict"], directory);
  });

  test("add of one steps tool brings the tools that it calls", SLOW, async () => {
    const directory = writeProject();
    await expectToPass(["add", "slack_send_direct_message"], directory);
    await expectSoundProject(directory);
  });
});

// A tool's own tests see only an error's code, and hold only short replies.
describe("against a server", () => {
  async function stockTool(service, name, replies) {
    const { url } = await startServer(replies);
    const files = ["_service", name].map((file) => [
      `definitions/${file}.yaml`,
      readFileSync(join(definitions, service, `${file}.yaml`), "utf8"),
    ]);
    const names = [...VARIABLES, "GITHUB_API_URL", "SLACK_API_URL"];
    const env = Object.fromEntries(names.map((variable) => [variable, variable.endsWith("URL") ? url : "test-token"]));
    const registry = (await loadModule(Object.fromEntries(files))).createRegistry({ env });
    onTestFinished(() => registry.close());
    return (args) => registry.invoke(name, args);
  }

  test.each([
    [
      "slack",
      "slack_post_message",
      { channel: "C1", text: "Hi" },
      { json: { ok: false, error: "invalid_arguments", response_metadata: { messages: ["no thread", "too long"] } } },
      "invalid_arguments: no thread; too long",
    ],
    [
      "slack",
      "slack_post_message",
      { channel: "C1", text: "Hi" },
      { json: { ok: false, error: "fatal_error" } },
      "may have been done",
    ],
    [
      "web",
      "web_search",
      { query: "a" },
      {
        json: {
          results: [],
          unresponsive_engines: [
            ["one", "CAPTCHA"],
            ["two", "timeout"],
          ],
        },
      },
      "one: CAPTCHA; two: timeout",
    ],
    [
      "web",
      "web_search",
      { query: "a" },
      { json: { results: [], unresponsive_engines: [["one", "CAPTCHA"]] } },
      "one: CAPTCHA",
    ],
    [
      "jira",
      "jira_list_transitions",
      { key: "OPS-1" },
      { headers: { "x-seraph-loginreason": "OUT, AUTHENTICATED_FAILED" }, json: { transitions: [] } },
      "may have expired",
    ],
  ])("%s: an error of %s gives its cause", async (service, name, args, reply, cause) => {
    await expectError((await stockTool(service, name, reply))(args), "api_error", cause);
  });

  const LONG_FILE = Array.from({ length: 9_000 }, (_, line) => `\t"${line}": "é😀",\n`).join("");

  test.each([
    ["github", { json: { type: "file", encoding: "base64", content: Buffer.from(LONG_FILE).toString("base64") } }],
    ["gitea", { headers: { "content-type": "text/plain; charset=utf-8" }, body: LONG_FILE }],
  ])("%s: a model can read all of a long file", async (service, reply) => {
    const read = await stockTool(service, `${service}_get_file`, reply);
    const parts = [];
    for (let offset = 0; offset !== undefined; offset = parts.at(-1).next_offset)
      parts.push(JSON.parse((await read({ owner: "o", repo: "r", path: "a.json", offset })).text));
    expect(parts.map(({ text }) => text).join("")).toBe(LONG_FILE);
  });

  const usedUp = (seconds) => ({
    "x-ratelimit-remaining": "0",
    "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + seconds),
  });
  const limited = { message: "API rate limit exceeded for user ID 1." };
  const inGraphql = { data: { createIssue: null }, errors: [{ type: "RATE_LIMITED", ...limited }] };
  const newIssue = { owner: "o", repo: "r", title: "A" };

  test.each([
    [403, limited],
    [200, inGraphql],
  ])("github: a write that is throttled with a %i waits for the limit's reset", async (status, json) => {
    const replies = [
      { status, json, headers: usedUp(-1) },
      { json: { number: 7 } },
      { status, json, headers: usedUp(1_805) },
    ];
    const create = await stockTool("github", "github_create_issue", replies);
    expect(await dataOf(create(newIssue))).toMatchObject({ number: 7 });
    expect(await expectError(create(newIssue), "rate_limited", "retry after 180")).toMatchObject({ retryable: true });
  });

  test("github: a secondary limit asks for a minute, and a refusal is no throttling", async () => {
    const replies = [
      { status: 403, json: { message: "You have exceeded a secondary rate limit." } },
      { status: 403, json: { message: "Resource not accessible by integration" }, headers: usedUp(60) },
      { status: 403, body: "<h1>Forbidden</h1>" },
    ];
    const create = await stockTool("github", "github_create_issue", replies);
    await expectError(create(newIssue), "rate_limited", "retry after 60 s");
    await expectError(create(newIssue), "http_error", "not accessible");
    await expectError(create(newIssue), "http_error", "HTTP 403");
  });

  test("github: a folder that may have more entries says so", async () => {
    const list = await stockTool("github", "github_get_file", { json: Array(1_000).fill({ type: "file", path: "a" }) });
    expect((await dataOf(list({ owner: "o", repo: "r" }))).note).toContain("first 1,000");
  });
});
