import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { analyze } from "../../../dist/compiler/project/analyze.js";
import { withTransform } from "../../../dist/compiler/testing/edit-project.js";
import { testFromTrial } from "../../../dist/compiler/testing/new-test.js";
import { runTest } from "../../../dist/compiler/testing/run-test.js";
import { testCasesOf } from "../../../dist/compiler/testing/test-case.js";
import { replay, tryCall } from "../../../dist/compiler/testing/trial.js";
import { OpenRegistry } from "../../../dist/runtime/tooling/index.js";
import { sourcesOf, toolFiles, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const KEY = "key-3f9a8b7c6d5e";
const REPLY = { items: [{ id: 1, name: "a" }], echo: KEY, access_token: "handed-out-1234" };
const get = (more = {}, execution = {}) => ({
  parameters: { n: { type: "integer" } },
  execution: { url: "${API_URL}/items", params: { n: "{{n}}", key: "${API_KEY}" }, ...execution },
  ...more,
});

async function tried(tools, replies, { args = {}, env, ...options } = {}) {
  const api = await startServer(replies);
  const sources = sourcesOf(toolFiles(tools));
  const cwd = writeProject();
  const open = async (project, extra, standIns) =>
    new OpenRegistry(project, { env: { API_URL: api.url, API_KEY: KEY, ...env }, cwd, ...extra }, standIns);
  const { project, diagnostics } = analyze(sources);
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  const trial = await tryCall(project, "t", args, open, options);
  /** The new test as it is written, which must pass. */
  const record = async () => {
    const made = await testFromTrial(trial, sources, open);
    if (typeof made === "string") return made;
    const saved = testCasesOf(made.analysis.tools.get("t")).at(-1);
    expect((await runTest(saved, made.analysis.project, open)).problems).toEqual([]);
    expect(made.text).not.toContain(KEY);
    return parse(made.text).tests.at(-1);
  };
  return { api, sources, open, trial, record };
}

describe("a trial", () => {
  test("gives the events, the raw reply and the result, with no secret", async () => {
    const { trial } = await tried(get({ output: { transform: "items.name" } }), { json: REPLY }, { args: { n: "5" } });
    expect(trial.result.data).toBe("a");
    expect(trial.raw).toEqual([
      { tool: "t", status: 200, body: { ...REPLY, echo: "[redacted]", access_token: "[redacted]" } },
    ]);
    expect(trial.events).toMatchObject([{ type: "request", status: 200 }]);
    expect(JSON.stringify(trial)).not.toMatch(/key-3f9a|handed-out/);
  });

  test("is played through another transform with no new request", async () => {
    const { api, trial, sources, open } = await tried(get(), { json: REPLY });
    const { analysis } = withTransform(sources, "t", "items[0].id");
    expect((await replay(trial.kept, analysis.project, open)).result.text).toBe("1");
    expect(api.requests).toHaveLength(1);
  });

  test("becomes a test, whose arguments have their types", async () => {
    const { record } = await tried(get({ output: { transform: "items.name" } }), { json: REPLY }, { args: { n: "5" } });
    expect(await record()).toMatchObject({ name: "with n 5", args: { n: 5 }, expect: "a" });
  });
});
