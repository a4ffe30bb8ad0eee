import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { analyze } from "../../../dist/compiler/project/analyze.js";
import { withNewTest, withTestEntries, withTransform } from "../../../dist/compiler/testing/edit-project.js";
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
  const cwd = writeProject({ "note.txt": "a note" });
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

  test("of a file tool is played again though the file is not there", async () => {
    const { trial, sources, open } = await tried({ execution: { type: "file", op: "read", path: "note.txt" } });
    const { analysis } = withTransform(sources, "t", "$string($)");
    expect((await replay(trial.kept, analysis.project, open)).result.data).toContain("a note");
  });

  test("becomes a test, whose arguments have their types", async () => {
    const { record } = await tried(get({ output: { transform: "items.name" } }), { json: REPLY }, { args: { n: "5" } });
    expect(await record()).toMatchObject({ name: "with n 5", args: { n: 5 }, expect: "a" });
  });
});

describe("a recorded call plays back", () => {
  const leaf = { name: "leaf", ...get() };

  test("with pages, whose raw form is each page", async () => {
    const pagination = { type: "cursor", items: "data", next: "next", param: "after" };
    const pages = [{ data: [{ id: 1 }], next: "p2" }, { data: [{ id: 2 }] }];
    const { trial, record } = await tried(
      get({ output: { transform: "id" } }, { pagination }),
      pages.map((json) => ({ json })),
    );
    expect(trial.raw.map(({ body }) => body)).toEqual(pages);
    expect((await record()).expect).toEqual({ items: [1, 2] });
  });

  test("with a loop, whose items answer out of order", async () => {
    const steps = [{ id: "each", tool: "leaf", for_each: "[1, 2, 3]", concurrency: 3, args: { n: "{{item}}" } }];
    const slowFirst = async ({ query }) => {
      await new Promise((resolve) => setTimeout(resolve, query.get("n") === "1" ? 30 : 0));
      return { json: { n: Number(query.get("n")) } };
    };
    const { trial, record } = await tried(
      [{ execution: { type: "steps", steps }, output: { transform: "each.n" } }, leaf],
      slowFirst,
    );
    expect(trial.raw.at(-1)).toEqual({ tool: "t", body: { each: [{ n: 1 }, { n: 2 }, { n: 3 }] } });
    expect((await record()).expect).toEqual([1, 2, 3]);
  });

  test("with a stream that stays open", async () => {
    const tool = get({ output: { format: "ndjson", transform: "a" } }, { stream: { max_items: 2 } });
    const { trial, record } = await tried(tool, (_, response) => void response.write('{"a":1}\n{"a":2}\n'));
    expect(trial.raw).toEqual([{ tool: "t", status: 200, body: [{ a: 1 }, { a: 2 }] }]);
    expect((await record()).expect).toEqual({ items: [1, 2], complete: false });
  });

  test("with a download", async () => {
    const { record } = await tried(get({ output: { save_to: "a.txt" } }), {
      headers: { "content-type": "text/plain" },
      body: "abc",
    });
    expect((await record()).expect).toEqual({ path: "a.txt", bytes: 3, mime_type: "text/plain" });
  });

  test("with a face, in the face's own file", async () => {
    const { record } = await tried([{ extends: "leaf", args: { n: 2 }, output: { transform: "items.id" } }, leaf], {
      json: REPLY,
    });
    expect(await record()).toMatchObject({ name: "with no arguments", expect: 1 });
  });

  test("with a command, whose output loses its secret", async () => {
    const execution = { type: "command", argv: ["sh", "-c", 'echo "hi $K"'], env: { K: "${API_KEY}" } };
    const { trial, record } = await tried({ execution }, undefined, { env: { PATH: process.env.PATH } });
    expect(trial.events).toMatchObject([{ type: "command", name: "sh", status: 0, bytes: 20 }]);
    expect((await record()).response).toEqual({ stdout: "hi [redacted]\n" });
  });

  test("with the alternative that ran, and without the reply to its probe", async () => {
    const execution = [{ url: "${OTHER_URL}/a" }, { url: "${API_URL}/b" }];
    const { record } = await tried({ execution, check: { url: "${API_URL}/health" } }, ({ path }) => ({
      json: { path },
    }));
    expect(await record()).toMatchObject({ env: { OTHER_URL: null }, response: { body: { path: "/b" } } });
  });

  test("with the time, if the tool reads it", async () => {
    const transform = '[$now(), $fromMillis($millis()), $now("[Y]")]';
    const { record } = await tried({ execution: { type: "expression" }, output: { transform } });
    const saved = await record();
    expect(saved.expect).toEqual([saved.now, saved.now, saved.now.slice(0, 4)]);
  });

  test("with an error that the API means", async () => {
    expect(await (await tried(get(), { status: 404, json: {} })).record()).toMatchObject({ error: "http_error" });
  });

  test("without a password that was an argument", async () => {
    const tool = { parameters: { password: { type: "string" } }, execution: { url: "${API_URL}/a?p={{password}}" } };
    const { trial, record } = await tried(tool, { json: { said: "hunter-2-2" } }, { args: { password: "hunter-2-2" } });
    expect(JSON.stringify([await record(), trial.events, trial.raw])).not.toContain("hunter");
  });
});

describe("nothing is recorded of", () => {
  test("a call that was not approved", async () => {
    const { api, record } = await tried(get({ confirm: true }), { json: {} }, { approve: () => false });
    expect([await record(), api.requests]).toEqual([expect.stringContaining("t was not run"), []]);
  });

  test("a reply that is nested too deeply", async () => {
    const { record } = await tried(get(), { body: "[".repeat(20_000) + "]".repeat(20_000) });
    expect(await record()).toContain("nested too deeply");
  });

  test("a file tool, though its raw reply and its trace are there", async () => {
    const { trial, record } = await tried({ execution: { type: "file", op: "write", path: "a.txt", content: "abc" } });
    expect([trial.raw[0].body.bytes, trial.events[0].type]).toEqual([3, "file"]);
    expect(await record()).toContain('Write a test with "files"');
  });
});

describe("a transform that gives nothing", () => {
  const body = { total: 0, open: false, none: [], items: [{ id: 1, state: "open", user: { name: "a" } }] };
  test.each([
    ["itms.id", 'no field "itms". Did you mean "items"?'],
    ["[items.user.login]", 'no field "login". The fields there are name.'],
    ['{ "n": $count(data), "all": [data.id] }', 'no field "data"'],
    ['items.{ "who": usr.name }', 'Did you mean "user"?'],
    ['items[stat = "open"].id', 'Did you mean "state"?'],
    ["$results.title", 'no field "title"'],
  ])("%s is noted, and its result is not approved", async (transform, message) => {
    const { trial, record } = await tried(get({ output: { transform, list: false } }), { json: body });
    expect(trial.emptyMatches).toEqual([{ tool: "t", isSuspect: true, message: expect.stringContaining(message) }]);
    expect(Object.keys(await record())).toEqual(["name", "response"]);
  });

  test.each(['items[state = "closed"].id', "items[$exists(deleted)].id"])("%s is only noted", async (transform) => {
    const { trial, record } = await tried(get({ output: { transform, list: true } }), { json: body });
    expect(trial.emptyMatches).toMatchObject([{ isSuspect: false }]);
    expect((await record()).expect).toEqual([]);
  });

  test.each(['items[0].{ "id": id, "state": stat }', "items[state = open2].id"])(
    "nor is that of %s, which the compiler warns of",
    async (transform) => {
      const { record } = await tried(get({ output: { transform, list: false } }), { json: body });
      expect(Object.keys(await record())).toEqual(["name", "response"]);
    },
  );

  test.each(["none.id", "total", "open", "$count(none)", "$exists(error)", '{ "all": [none.id], "n": total }'])(
    "%s is an answer",
    async (transform) =>
      expect((await tried(get({ output: { transform } }), { json: body })).trial.emptyMatches).toEqual([]),
  );
});

describe("edits keep a file's layout", () => {
  const HEAD = "name: t\ndescription: A tool.\nexecution: { url: https://a.test }\n";
  const edited = (text, edit, ...rest) =>
    edit({ "definitions/t.yaml": HEAD + text }, "t", ...rest).text?.slice(HEAD.length);

  test.each([
    ["", "tests:\n  - name: b\n"],
    ["tests: # soon\n# end\n", "tests: # soon\n  - name: b\n# end\n"],
    ["tests: []\n", "tests:\n  - name: b\n"],
    ["tests: [{ name: a }] # one\n", 'tests: [{ name: a }, { "name": "b" }] # one\n'],
    ["tests:\n- name: a # one\n\n# rest\nemoji: x", "tests:\n- name: a # one\n- name: b\n\n# rest\nemoji: x"],
    ["tests:\n  - expect: |\n      a\n", "tests:\n  - expect: |\n      a\n  - name: b\n"],
    ["tests:\n  - &a { name: a }\n  - *a\n", "tests:\n  - &a { name: a }\n  - *a\n  - name: b\n"],
    [
      "---\nname: u\ndescription: Other.\nextends: t\n",
      "tests:\n  - name: b\n---\nname: u\ndescription: Other.\nextends: t\n",
    ],
  ])("a test is added to %j", (before, after) => expect(edited(before, withNewTest, { name: "b" })).toBe(after));

  test.each([
    [
      "expect:\n      a: 1 # one\n      # two\n      b: 2\n",
      { a: 1, b: 3, c: 4 },
      "expect:\n      a: 1 # one\n      # two\n      b: 3\n      c: 4\n",
    ],
    ["expect: { a: 1 } # why\n", { b: [1] }, "expect: { b: [ 1 ] } # why\n"],
    [
      "expect: # why\n      - 1 # one\n    # next\n    name: a\n",
      [2, 3],
      "# one\n    expect: # why\n      - 2\n      - 3\n    # next\n    name: a\n",
    ],
    ["expect: a # why\n", "b\nc", "expect: |- # why\n      b\n      c\n"],
    ["expect: |\n      a\n    name: a\n", "true", 'expect: "true"\n    name: a\n'],
    ["{ expect: 1, name: a }\n", { a: "x, y" }, '{ expect: { a: "x, y" }, name: a }\n'],
    [
      "response: { body: &b { a: 1 } }\n    expect: *b\n",
      { a: 2 },
      "response: { body: &b { a: 1 } }\n    expect:\n      a: 2\n",
    ],
  ])("the expect of %j is changed", (before, value, after) =>
    expect(edited(`tests:\n  - ${before}`, withTestEntries, 0, { expect: value })).toBe(`tests:\n  - ${after}`),
  );

  test("a value that another test shares is left alone", () =>
    expect(
      edited("tests:\n  - expect: &e { a: 1 }\n  - expect: *e\n", withTestEntries, 0, { expect: { a: 2 } }),
    ).toBeUndefined());

  test.each([
    ["", "output:\n  transform: a.b\n"],
    ["output: { list: true }\n", 'output: { list: true, transform: "a.b" }\n'],
    ["output:\n  transform: | # why\n    x\n  list: true\n", "output:\n  transform: a.b # why\n  list: true\n"],
  ])("a transform is set in %j", (before, after) => expect(edited(before, withTransform, "a.b")).toBe(after));
});
