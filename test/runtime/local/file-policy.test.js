import { existsSync, lstatSync, readdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ownTools, stockTools, text } from "../../support/local.js";
import { diagnosticsOf, toolFiles } from "../../support/project.js";
import { dataOf, expectError, schemaIn } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const FILES = {
  "a.txt": "open",
  "../outside/a.txt": "closed",
  "../work-two/a.txt": "closed",
  "../home/notes/a.txt": "open",
  "../home/.ssh/key": "closed",
  ".env": "closed",
  ".env.local": "closed",
  "app/.env": "closed",
  "definitions/t.yaml": "open",
  "generated/registry.ts": "open",
  "toolsets.yaml": "open",
  ".git/config": "open",
  "app/.git/config": "open",
};

async function under(filesystem, more) {
  const tools = await stockTools({ files: FILES, policy: { filesystem }, ...more });
  const outcome = async (name, args) => (await tools.call(name, args)).error?.code ?? "done";
  const reading = (path) => outcome("read_file", { path });
  const writing = (path) => outcome("write_file", { path, content: "new" });
  return { ...tools, outcome, reading, writing };
}

describe("by default", () => {
  test.each(["../outside/a.txt", "../work-two/a.txt", "app/../../outside/a.txt", "~/notes/a.txt"])(
    "%s is out of reach, until it is allowed",
    async (path) => {
      const { reading, writing, outcome, at, call } = await under();
      const patching = outcome("patch", { path, old: "o", new: "x" });
      const others = [outcome("search_files", { path, pattern: "." }), outcome("list_files", { path: `${path}/..` })];
      const all = [reading(path), writing(path), patching, ...others, reading(at("../outside/a.txt"))];
      expect(new Set(await Promise.all(all))).toEqual(new Set(["blocked"]));
      await expectError(call("read_file", { path: `${path}.none` }), "blocked", "allowed_paths (.)");
      const wide = await under({ allowed_paths: [".."] });
      expect([await wide.reading(path), await wide.writing(path)]).toEqual(["done", "done"]);
    },
  );

  test.each([".env", ".env.local", "app/.env"])("%s is denied, until it is named exactly", async (path) => {
    const { reading, writing, read } = await under({ allowed_paths: [".", "app"] });
    expect([await reading(path), await writing(path), read(path)]).toEqual(["blocked", "blocked", "closed"]);
    const named = await under({ allowed_paths: [".", path] });
    expect([await named.reading(path), await named.writing(path)]).toEqual(["done", "done"]);
  });

  test.each(["definitions/t.yaml", "generated/registry.ts", "toolsets.yaml", ".git/config", "app/.git/config"])(
    "%s is read-only, until it is named exactly",
    async (path) => {
      const { reading, writing, read } = await under({ allowed_paths: [".."] });
      expect([await reading(path), await writing(path), read(path)]).toEqual(["done", "blocked", "open"]);
      const named = await under({ allowed_paths: [".", path.replace(/\/[^/]*$/, "")] });
      expect(await named.writing(path)).toBe("done");
    },
  );

  test("protected names cannot be created, and similar ones can", async () => {
    const { writing } = await under();
    for (const path of ["toolsets.yml", "definitions/new/a.yaml", ".env.new", ".ENV", ".git/hooks/pre-commit"])
      expect(await writing(path), path).toBe("blocked");
    for (const path of ["app/definitions/a", "definitions-old/a", ".gitignore", ".github/a.yml", "a.env"])
      expect(await writing(path), path).toBe("done");
  });
});

test("~ is the home folder, a denial wins, and an empty list allows nothing", async () => {
  const { reading, at } = await under({ allowed_paths: ["~", "~/.ssh/key"], denied_paths: ["~/.ssh/"] });
  const paths = ["~/notes/a.txt", at("../home/notes/a.txt"), "~/.ssh/key", at("../home/.ssh/key"), "a.txt"];
  expect(await Promise.all(paths.map(reading))).toEqual(["done", "done", "blocked", "blocked", "blocked"]);
  expect(await (await under({ allowed_paths: [] })).reading("a.txt")).toBe("blocked");
});

describe("a link", () => {
  test.each([
    ["to a file outside", "../outside/a.txt", "link"],
    ["to a folder outside", "../outside", "link/a.txt"],
    ["to a folder outside, for a new file", "../outside", "link/new/b.txt"],
    ["that dangles outside", "../outside/new.txt", "link"],
    ["to .env", ".env", "link"],
  ])("%s is refused, unless its target is allowed", async (_, target, path) => {
    const { reading, writing, at, read } = await under();
    symlinkSync(target, at("link"));
    expect([await reading(path), await writing(path)]).toEqual(["blocked", "blocked"]);
    expect([readdirSync(at("../outside")), read("../outside/a.txt")]).toEqual([["a.txt"], "closed"]);
    const wide = await under({ allowed_paths: ["..", ".env"] });
    symlinkSync(target, wide.at("link"));
    expect([await wide.writing(path), await wide.reading(path)]).toEqual(["done", "done"]);
    expect(lstatSync(wide.at("link")).isSymbolicLink()).toBe(true);
  });

  test("does not open the definitions, hide a .env, or loop for ever", async () => {
    const { reading, writing, at } = await under();
    symlinkSync("definitions", at("link"));
    symlinkSync("a.txt", at(".env.production"));
    symlinkSync("loop", at("loop"));
    expect(await writing("link/t.yaml")).toBe("blocked");
    expect([await reading(".env.production"), await reading("a.txt")]).toEqual(["blocked", "blocked"]);
    expect(await reading("loop")).toBe("file_error");
  });

  test("in the policy stands for its target", async () => {
    const { reading, at } = await under({ allowed_paths: ["../in"], denied_paths: ["../out"] });
    symlinkSync("home", at("../in"));
    symlinkSync("home/.ssh", at("../out"));
    expect([await reading("~/notes/a.txt"), await reading("~/.ssh/key")]).toEqual(["done", "blocked"]);
  });

  test("that appears while approval is awaited is judged too", async () => {
    const execution = { type: "file", op: "write", path: "new.txt", content: "x" };
    const approve = () => symlinkSync("../escaped", at("new.txt")) ?? true;
    const { call, at } = await ownTools({ confirm: true, execution }, { approve });
    await expectError(call("t"), "blocked");
    expect(existsSync(at("../escaped"))).toBe(false);
  });
});

test("search and list pass over what is denied, and follow no link", async () => {
  const seen = async (filesystem) => {
    const { call, at } = await under(filesystem, { files: { ...FILES, "private/a": "closed" } });
    symlinkSync("../outside", at("link"));
    symlinkSync("../outside/a.txt", at("link.txt"));
    const { matches } = await dataOf(call("search_files", { pattern: "closed" }));
    const { entries } = await dataOf(call("list_files", { glob: "{.env*,a}" }));
    return [...matches, ...entries].map(({ path }) => path);
  };
  expect(await seen({ denied_paths: ["private"] })).toEqual([]);
  expect(await seen({ allowed_paths: [".", ".env"] })).toEqual([".env", "private/a", ".env", "private/a"]);
});

test("an argument cannot lead out of the folder that the author put before it", async () => {
  const execution = { type: "file", op: "read", path: "notes/{{name}}.md" };
  const files = { "notes/a/b.md": "note", "README.md": "other" };
  const { call } = await ownTools(
    { parameters: { name: text }, execution, output: { transform: "content" } },
    { files },
  );
  expect(await dataOf(call("t", { name: "a/../a/b" }))).toBe("note");
  await expectError(call("t", { name: "../README" }), "blocked", "leads out of notes/");
});

describe("an upload by path", () => {
  async function uploading(execution, filesystem) {
    const api = await startServer();
    const tool = { parameters: { path: text }, execution: { method: "POST", url: "${API}/up", ...execution } };
    const files = { ...FILES, "app/a.bin": Buffer.from([0, 255, 13, 10]), big: "x".repeat(11) };
    const tools = await ownTools(tool, { files, env: { API: api.url }, policy: { filesystem } });
    return { ...tools, api, upload: (path) => tools.call("t", { path }) };
  }
  const file = { $file: { path: "{{path}}" } };

  test("sends the file's bytes, as the body or as a part with its name", async () => {
    const whole = await uploading({ body: file });
    await dataOf(whole.upload("app/a.bin"));
    expect([...whole.api.requests[0].bytes]).toEqual([0, 255, 13, 10]);
    const part = await uploading({ body_type: "multipart", body: { doc: file } });
    await dataOf(part.upload("app/a.bin"));
    expect(part.api.requests[0].bytes.toString("latin1")).toMatch(/filename="a.bin".*\r\n\r\n\0\xff\r\n\r\n--/s);
  });

  test("obeys the policy, and sends nothing when it is refused", async () => {
    const { upload, api, at } = await uploading({ body: file }, { max_file_size: 10 });
    symlinkSync("../outside/a.txt", at("link"));
    for (const path of [".env", "../outside/a.txt", "link", "big"]) await expectError(upload(path), "blocked");
    await expectError(upload("none"), "file_error", "does not exist");
    expect(api.requests).toEqual([]);
    await expectError((await uploading({ body: { $file: { path: "app/{{path}}" } } })).upload("../a.txt"), "blocked");
    await dataOf((await uploading({ body: file }, { allowed_paths: [".."] })).upload("../outside/a.txt"));
  });
});

test("allowed_extensions narrows the tools that a toolset sets it for, by the real name", async () => {
  const config = { "write_file.allowed_extensions": [".ts", "css"], "search_files.allowed_extensions": [".ts"] };
  const project = { "toolsets.yaml": { toolsets: { front: { includes: ["file"], config } } } };
  const { writing, reading, at, call, registry } = await under({}, { project, enabledToolsets: ["front"] });
  symlinkSync("a.txt", at("link.ts"));
  for (const path of ["a.ts", "b.CSS"]) expect(await writing(path)).toBe("done");
  for (const path of ["a.sh", "a.ts.sh", "ts", "scss", "link.ts"]) expect(await writing(path), path).toBe("blocked");
  expect(await reading("a.txt")).toBe("done");
  expect((await dataOf(call("search_files", { pattern: "new" }))).matches).toMatchObject([{ path: "a.ts" }]);
  expect((await schemaIn(registry, "write_file")).description).toContain("end in: .ts, css.");
  expect(await (await under({}, { project, enabledToolsets: ["file"] })).writing("a.sh")).toBe("done");
});

test.each([
  [{ policy: { filesystem: { denied_paths: ["*.pem"] } } }, "neither patterns nor variables"],
  [{ policy: { filesystem: { denied_path: [] } } }, '"denied_paths"'],
  [{ policy: { sandbox_type: "bublewrap" } }, '"bubblewrap"'],
  [{ toolsets: { a: { tools: ["t"], config: { "t.allowed_extension": [".a"] } } } }, '"allowed_extensions"'],
  [{ toolsets: { a: { tools: ["t"], config: { "t.packages": ["a"] } } } }, 'no parameter or setting "packages"'],
])("the compiler refuses %j", (layout, words) => {
  const found = diagnosticsOf({ ...toolFiles({ execution: { type: "file", op: "list" } }), "toolsets.yaml": layout });
  expect(found.map(({ severity, message, hint }) => `${severity} ${message} ${hint}`)).toEqual([
    expect.stringMatching(new RegExp(`^error .*${words}`)),
  ]);
});

test("a policy given in code is checked too", async () => {
  await expect(under({ denied_path: [] })).rejects.toThrow('"denied_paths"');
  await expect(under({ denied_paths: ["**/*.pem"] })).rejects.toThrow("no patterns");
  await expect(under({ max_file_size: "lots" })).rejects.toThrow("10MB");
});
