import { describe, expect, onTestFinished, test } from "vitest";
import { frozen } from "../../support/frozen.js";
import { writeProject } from "../../support/project.js";
import { dataOf, expectError } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const fixture = frozen("v1-local");

async function open(load, options) {
  const module = await load();
  const cwd = writeProject({ "notes/a.md": "one\ntwo\nthree\n", "notes/b.txt": "two" });
  const registry = module.createRegistry({ cwd, env: { PATH: process.env.PATH }, ...options });
  onTestFinished(() => registry.close());
  return { module, registry, data: (name, args) => dataOf(registry.call(name, args)) };
}

const withoutInterpreter = () => fixture.load((text) => text.replaceAll('"jsonata"', '"jsonata": "$error()", "was"'));

test.each([...fixture.ways, ["the frozen module's lowered plans alone", withoutInterpreter]])(
  "%s: every lowered form gives what the interpreter gave",
  async (_, load) => {
    const { input, results } = JSON.parse(fixture.read("forms.json"));
    const { module, data } = await open(load);
    const given = {};
    for (const name of module.toolsets.forms) {
      const names = Object.keys(module.schemas[name].parameters.properties);
      given[name] = await data(name, Object.fromEntries(names.map((key) => [key, input[key]])));
    }
    expect(given).toEqual(results);
  },
);

describe.each(fixture.ways)("%s", (_, load) => {
  test("runs commands", async () => {
    const { data } = await open(load);
    expect(await data("count_words", { text: "a b c", labels: ["x", "y"] })).toEqual({
      words: 3,
      twice: 6,
      labels: "x y",
      mode: "plain",
      in: "notes",
    });
    expect(await data("fail")).toEqual({ exit_code: 3, stdout: "out\n", stderr: "err\n" });
  });

  test("runs a script that calls a tool", async () => {
    const script = `echo 'read_note {"title":"a.md"}' >&3; head -n 1 <&3`;
    const { stdout } = await (await open(load)).data("run_script", { script });
    expect(JSON.parse(stdout)).toMatchObject({ content: "two\n", total_lines: 3 });
  });

  test("works on files, under its policy and settings", async () => {
    const { registry, data } = await open(load, { enabledToolsets: ["careful"] });
    expect(await data("save_note", { title: "c.md", text: "red" })).toEqual({ path: "notes/c.md", bytes: 3 });
    expect(await data("patch_note", { title: "c.md", old: "red", new: "two" })).toMatchObject({ bytes: 3 });
    expect((await data("search_notes", { pattern: "^two" })).matches).toEqual([
      { path: "notes/a.md", line: 2, text: "two" },
      { path: "notes/c.md", line: 1, text: "two" },
    ]);
    expect(await data("delete_note", { title: "b.txt" })).toEqual({ path: "notes/b.txt", deleted: true });
    expect(await data("list_notes")).toEqual(["notes/a.md", "notes/c.md"]);
    for (const args of [{ title: "c.txt" }, { title: "../c.md" }, { title: "c.md", text: "x".repeat(2000) }])
      await expectError(registry.call("save_note", { text: "x", ...args }), "blocked");
  });

  test("uploads a file by its path", async () => {
    const api = await startServer();
    await (await open(load, { env: { API: api.url } })).data("upload_note", { title: "b.txt" });
    expect(api.requests).toMatchObject([{ method: "PUT", body: "two", headers: { "content-type": "text/markdown" } }]);
  });
});
