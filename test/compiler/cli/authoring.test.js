import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { cli, cliPath, registryOf, toolFiles, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const REPLY = { items: [{ id: 1, name: "a" }], echo: "key-3f9a8b7c" };
const HEAD = `# Finds things.
name: t
description: A tool.
parameters: { n: { type: integer } }
execution: { url: "\${API_URL}/items", params: { n: "{{n}}", key: "\${API_KEY}" } }
`;

async function project(rest, replies = { json: REPLY }) {
  const api = await startServer(replies);
  const cwd = writeProject({ "definitions/t.yaml": HEAD + rest });
  const path = join(cwd, "definitions/t.yaml");
  const run = (...args) => cli(args, { cwd, env: { API_URL: api.url, API_KEY: REPLY.echo } });
  return { api, cwd, path, run, text: () => readFileSync(path, "utf8").slice(HEAD.length) };
}

test("call --raw prints the reply, --trace the request, and a note names the mistake", async () => {
  const { run } = await project("output: { transform: itms.name }\n");
  const { status, stdout, stderr } = await run("call", "t", "n=5", "--raw", "--trace");
  expect([status, JSON.parse(stdout)]).toEqual([0, { ...REPLY, echo: "[redacted]" }]);
  expect(stderr).toMatch(
    /^t: GET http:\S+\/items\?n=5&key=\[redacted\] {2}200, 53 bytes, \d+ ms\nnote: .*Did you mean "items"/,
  );
});

test("call --raw prints the body of a refusal", async () => {
  const { status, stdout } = await (await project("", { status: 404, json: { why: "gone" } })).run(
    "call",
    "t",
    "--raw",
  );
  expect([status, JSON.parse(stdout)]).toEqual([1, { why: "gone" }]);
});

test("call --transform changes no file, and a broken one sends nothing", async () => {
  const { api, run, text } = await project("");
  const [good, bad] = await Promise.all(["items.id", "items["].map((expr) => run("call", "t", "--transform", expr)));
  expect([good.stdout, text(), api.requests.length]).toEqual(["1\n", "", 1]);
  expect([bad.status, bad.stderr]).toEqual([1, expect.stringContaining("not valid JSONata")]);
});

test("call --transform --record saves both, and the project passes", async () => {
  const { api, run, text } = await project("");
  expect((await run("call", "t", "--transform", "items[0].name", "--record", "n=5")).status).toBe(0);
  expect(text()).toMatch(/^output:\n {2}transform: items\[0\].name\ntests:\n {2}- name: with n 5\n.*expect: a\n$/s);
  expect(text()).not.toContain(REPLY.echo);
  const [check, tests, again] = await Promise.all([
    run("check", "--strict"),
    run("test"),
    run("call", "t", "--record", "with n 5"),
  ]);
  expect([check.status, tests.status, again.status, api.requests.length]).toEqual([0, 0, 1, 1]);
});

test("a broken transform is neither recorded nor updated as right, until it is corrected", async () => {
  const { api, run, path, text } = await project("output: { transform: itms.name }\ntests:\n  - name: a # mine\n");
  const recording = await run("test", "--record");
  expect([recording.status, recording.stderr]).toEqual([1, expect.stringContaining('No "expect" was written')]);
  expect((await run("test", "--update")).status).toBe(1);
  expect(text()).not.toContain("expect");
  writeFileSync(path, HEAD + text().replace("itms", "items"));
  const before = text();
  const unasserted = await run("test");
  expect([unasserted.status, unasserted.stderr]).toEqual([0, expect.stringContaining("asserts nothing")]);
  expect((await run("test", "--update")).status).toBe(0);
  expect([text(), api.requests.length]).toEqual([`${before}    expect: a\n`, 1]);
});

test("test --update keeps variables and errors, and now fixes the time", async () => {
  const tests = (year) => `output: { transform: '{ "at": at, "year": $now("[Y] [H01]") }' }
tests:
  - now: 2001-02-03 04:05
    response: { body: { at: "\${API_URL}/x" } }
    expect: { at: "\${API_URL}/x", year: ${year} } # why
  - { response: { status: 404 }, error: http_error }
`;
  const { run, text } = await project(tests("old"));
  expect([(await run("test", "--update")).status, text()]).toEqual([0, tests("2001 04")]);
});

test("test --watch runs again after each change, and outlives a broken file", async () => {
  const rest = (value) => `tests: [{ response: { body: [1] }, expect: [${value}] }]\n`;
  const { cwd, path } = await project(rest(1));
  const child = spawn(process.execPath, [cliPath, "test", "--watch"], { cwd });
  onTestFinished(() => child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const shows = (text) => vi.waitFor(() => expect(output).toContain(text), { timeout: 10_000 });
  await shows("1 passed");
  writeFileSync(path, `${HEAD}tests: [`);
  await shows("does not compile");
  writeFileSync(path, HEAD + rest(2));
  await shows("1 failed");
});

test("list --definitions prints what the registry gives a model", async () => {
  const tools = [{ execution: { url: "https://a.test" } }, { name: "u", execution: { url: "${UNSET_URL}" } }];
  const { stdout } = await cli(["list", "--definitions"], { cwd: writeProject(toolFiles(tools)) });
  expect(JSON.parse(stdout)).toEqual(await (await registryOf(tools)).definitions());
  expect(JSON.parse(stdout)).toHaveLength(1);
});

test("a second transform is recorded with its warning, and points to test --update", async () => {
  const { run } = await project("");
  await run("call", "t", "--transform", "items[0].name", "--record");
  const { status, stderr } = await run("call", "t", "--transform", 'items.{ "n": name }', "--record");
  expect([status, stderr]).toEqual([0, expect.stringMatching(/list_not_stated.*1 earlier test.*test --update/s)]);
});

test.each(["items.{ name: id }", 'items[name = "{{n}}"].id'])("test --update does not approve %s", async (source) => {
  const rest = `output: { list: true, transform: '${source}' }\ntests: [{ response: { body: ${JSON.stringify(REPLY)} }, expect: 1 }]\n`;
  const { run, text } = await project(rest);
  expect([(await run("test", "--update")).stderr, text()]).toEqual([expect.stringContaining("Not updated"), rest]);
});

test("--raw and --record say that the model gets a key that they hide", async () => {
  const { run } = await project("", { json: { api_key: "Zk81hQp0Lm4Xw7Rt2Vb9" } });
  for (const flag of ["--raw", "--record"])
    expect((await run("call", "t", flag)).stderr).toContain("The model receives it");
});
