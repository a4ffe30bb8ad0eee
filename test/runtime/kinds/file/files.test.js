import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ownTools, SECRET, stockTools, text } from "../../../support/local.js";
import { dataOf, expectError } from "../../../support/runtime.js";

const utf16 = (content) => Buffer.from(`\ufeff${content}`, "utf16le");
/** Ways in which people save text. */
const SAVED = {
  "UTF-8": (content) => Buffer.from(content),
  "a BOM": (content) => Buffer.from(`\ufeff${content}`),
  CRLF: (content) => Buffer.from(content.replaceAll("\n", "\r\n")),
  "UTF-16": utf16,
  "UTF-16 with CRLF": (content) => utf16(content.replaceAll("\n", "\r\n")),
  "big-endian UTF-16": (content) => utf16(content).swap16(),
  "Latin-1": (content) => Buffer.from(content, "latin1"),
};
const BINARY = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 1, 2, 3]);
const numbered = (count) => Array.from({ length: count }, (_, index) => `line "${index + 1}"\n`).join("");

describe("read", () => {
  test("gives a range of lines, and where to go on", async () => {
    const { call } = await stockTools({ files: { "a.txt": "one\ntwo\nthree", "empty.txt": "" } });
    const read = (more) => call("read_file", { path: "a.txt", ...more });
    expect(await dataOf(read())).toEqual({ content: "one\ntwo\nthree", total_lines: 3 });
    expect(await dataOf(read({ limit: 2 }))).toEqual({ content: "one\ntwo\n", total_lines: 3, next_offset: 3 });
    expect(await dataOf(read({ offset: 3, limit: 1 }))).toEqual({ content: "three", total_lines: 3 });
    expect(await dataOf(read({ path: "empty.txt" }))).toEqual({ content: "", total_lines: 0 });
    await expectError(read({ offset: 4 }), "file_error", "3 lines");
  });

  test("gives a program the whole file, and a model parts that lose no line", async () => {
    const whole = numbered(20_000);
    const { call, registry } = await stockTools({ files: { "a.txt": whole, "wide.txt": `${"😀".repeat(1e5)}\nend` } });
    expect((await dataOf(call("read_file", { path: "a.txt" }))).content === whole).toBe(true);
    const parts = [];
    for (let offset = 1; offset; offset = parts.at(-1).next_offset) {
      const shown = await registry.dispatch("read_file", { path: "a.txt", offset });
      expect(shown.length).toBeLessThanOrEqual(100_000);
      parts.push(JSON.parse(shown));
    }
    expect(parts.map(({ truncated }) => truncated)).toEqual([true, true, true, undefined]);
    expect(parts.map(({ content }) => content).join("") === whole).toBe(true);
    const wide = JSON.parse(await registry.dispatch("read_file", { path: "wide.txt" }));
    expect({ ...wide, content: /^(?:😀)+$/.test(wide.content) }).toEqual({
      truncated: true,
      content: true,
      total_lines: 2,
      next_offset: 2,
    });
  });

  test("refuses what is not a text file of an allowed size", async () => {
    const files = { "a.png": BINARY, "big.txt": "x".repeat(1025), "fits.txt": "x".repeat(1024), "src/a": "" };
    const { call, at } = await stockTools({ files, policy: { filesystem: { max_file_size: "1KB" } } });
    execFileSync("mkfifo", [at("pipe")]);
    const read = (path) => call("read_file", { path });
    await dataOf(read("fits.txt"));
    await expectError(read("big.txt"), "blocked", "max_file_size");
    await expectError(read("a.png"), "file_error", "binary");
    await expectError(read("src"), "file_error", "a folder");
    await expectError(read("pipe"), "file_error", "not an ordinary file");
    await expectError(read("none.txt"), "file_error", "none.txt does not exist");
    await expectError(read("fits.txt/a"), "file_error");
    await expectError(read("x".repeat(5000)), "file_error", "xxx");
    await expectError(read("a\0b"), "invalid_arguments");
    await expectError(read(""), "invalid_arguments");
  });
});

describe("write", () => {
  test("makes folders, and stores the text exactly", async () => {
    const { call, read, at } = await stockTools();
    for (const content of ["{{a}} ${HOME} $& é\r\n", ""]) {
      const result = await dataOf(call("write_file", { path: "a/b/c.txt", content }));
      expect(result).toEqual({ path: "a/b/c.txt", bytes: Buffer.byteLength(content) });
      expect(read("a/b/c.txt")).toBe(content);
    }
    expect(readdirSync(at("a/b"))).toEqual(["c.txt"]);
  });

  test("replaces the file in one step, keeping its mode, as patch does", async () => {
    const { call, at } = await stockTools({ files: { "run.sh": "old" } });
    chmodSync(at("run.sh"), 0o750);
    for (const [tool, args] of [
      ["write_file", { content: "new" }],
      ["patch", { old: "new", new: "newer" }],
    ]) {
      const before = statSync(at("run.sh"));
      await dataOf(call(tool, { path: "run.sh", ...args }));
      expect(statSync(at("run.sh")).mode).toBe(before.mode);
      expect(statSync(at("run.sh")).ino).not.toBe(before.ino);
    }
  });

  test("that is refused leaves everything as it was", async () => {
    const files = { "a.txt": "old", "locked.txt": "old", "src/a": "" };
    const { call, read, at } = await stockTools({ files, policy: { filesystem: { max_file_size: 10 } } });
    chmodSync(at("locked.txt"), 0o444);
    const before = readdirSync(at("."), { recursive: true });
    const write = (path, content = "new") => call("write_file", { path, content });
    await expectError(write("a.txt", "é".repeat(6)), "blocked", "max_file_size");
    await expectError(write("new/a.txt", "x".repeat(11)), "blocked");
    await expectError(call("patch", { path: "a.txt", old: "old", new: "x".repeat(11) }), "blocked");
    await expectError(write("a.txt", "\ud800"), "invalid_arguments");
    await expectError(write("locked.txt"), "file_error", "read-only");
    await expectError(write("src"), "file_error", "a folder");
    await expectError(write("new/"), "invalid_arguments");
    await expectError(write("a.txt/b"), "file_error");
    expect([read("a.txt"), read("locked.txt")]).toEqual(["old", "old"]);
    expect(readdirSync(at("."), { recursive: true })).toEqual(before);
  });
});

describe("patch", () => {
  test.each(Object.keys(SAVED))("reads, searches and keeps a file saved with %s", async (name) => {
    const save = SAVED[name];
    const { call, at } = await stockTools({ files: { "a.txt": save("één\ntwo\nthree\n") } });
    expect((await dataOf(call("read_file", { path: "a.txt" }))).content).toMatch(/^één\r?\ntwo/);
    expect((await dataOf(call("search_files", { pattern: "^één$" }))).matches).toHaveLength(1);
    await dataOf(call("patch", { path: "a.txt", old: "two\nthree", new: "$& ü\n$1" }));
    expect(readFileSync(at("a.txt"))).toEqual(save("één\n$& ü\n$1\n"));
  });

  test("changes nothing unless the old text is there exactly once", async () => {
    const files = { "a.txt": "aaa b b", "a.png": BINARY, "old.txt": SAVED["Latin-1"]("é") };
    const { call, at } = await stockTools({ files });
    const patch = (path, old, replacement = "x") => call("patch", { path, old, new: replacement });
    await expectError(patch("a.txt", "c"), "file_error", "not in it");
    await expectError(patch("a.txt", "b"), "file_error", "more than once");
    await expectError(patch("a.txt", "aa"), "file_error", "more than once");
    await expectError(patch("a.png", "PNG"), "file_error", "binary");
    await expectError(patch("old.txt", "é", "😀"), "file_error", "not UTF-8");
    await expectError(patch("none.txt", "a"), "file_error", "does not exist");
    for (const [path, content] of Object.entries(files)) expect(readFileSync(at(path))).toEqual(Buffer.from(content));
    await dataOf(patch("a.txt", "aaa ", ""));
    expect(readFileSync(at("a.txt"), "utf8")).toBe("b b");
  });

  test("loses none of many at once", async () => {
    const { call, read } = await stockTools({ files: { "a.txt": numbered(30) } });
    const patch = (_, index) => dataOf(call("patch", { path: "a.txt", old: `line "${index + 1}"`, new: "done" }));
    await Promise.all(Array.from({ length: 30 }, patch));
    expect(read("a.txt")).toBe("done\n".repeat(30));
  });
});

describe("search and list", () => {
  const files = {
    "a.md": "Hello\nhello\n",
    "src/b.ts": "x\nhello",
    "src/c.png": Buffer.concat([BINARY, Buffer.from("hello")]),
    "node_modules/d.js": "hello",
  };
  const places = ({ matches }) => matches.map(({ path, line }) => `${path}:${line}`);

  test("search takes a pattern, a path and a glob", async () => {
    const { call } = await stockTools({ files });
    const found = async (args) => places(await dataOf(call("search_files", { pattern: "hello", ...args })));
    expect(await found()).toEqual(["a.md:2", "src/b.ts:2"]);
    expect(await found({ pattern: "(?i)^h", glob: "*.md" })).toEqual(["a.md:1", "a.md:2"]);
    expect(await found({ glob: "src/**/*.{ts,js}" })).toEqual(["src/b.ts:2"]);
    expect(await found({ path: "a.md" })).toEqual(["a.md:2"]);
    expect(await found({ path: "node_modules" })).toEqual(["node_modules/d.js:1"]);
    await expectError(call("search_files", { pattern: "a", path: "none" }), "file_error", "does not exist");
  });

  test("a pattern that is broken or endless is refused", async () => {
    const { call } = await stockTools({ files: { "a.txt": `${"a".repeat(60)}!` } });
    await expectError(call("search_files", { pattern: "f(" }), "invalid_arguments", "backslash");
    await expectError(call("search_files", { pattern: "^(a+)+$" }), "invalid_arguments", "simpler");
  });

  test("list gives one level, or all that a glob matches", async () => {
    const { call, at } = await stockTools({ files });
    symlinkSync(".", at("src/again"));
    expect((await dataOf(call("list_files", { path: "src" }))).entries).toEqual([
      { path: "src/again", type: "link" },
      { path: "src/b.ts", type: "file", size: 7 },
      { path: "src/c.png", type: "file", size: 13 },
    ]);
    expect((await dataOf(call("list_files", { glob: "*.?s" }))).entries).toMatchObject([{ path: "src/b.ts" }]);
    await expectError(call("list_files", { path: "a.md" }), "file_error", "not a folder");
  });

  test("what is left out is marked", async () => {
    const many = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`many/${index}`, "x"]));
    const policy = { filesystem: { max_file_size: 5 } };
    const { call } = await stockTools({ files: { ...many, "big/a": "xxxxxx" }, policy });
    const [listed, found] = [
      call("list_files", { path: "many" }),
      call("search_files", { pattern: "x", path: "many" }),
    ];
    expect(await dataOf(listed)).toMatchObject({ truncated: true, entries: { length: 1000 } });
    expect(await dataOf(found)).toMatchObject({ truncated: true, matches: { length: 200 } });
    expect(await dataOf(call("search_files", { pattern: "x", path: "big" }))).toEqual({
      matches: [],
      unreadable_files: 1,
    });
  });
});

describe("delete", () => {
  const tool = { parameters: { path: text }, execution: { type: "file", op: "delete", path: "{{path}}" } };
  const files = { "a.txt": "", "full/a": "", "../kept": "", "toolsets.yaml": "", ".env": "" };

  test("is off by default", async () => {
    const { call, at } = await ownTools(tool, { files });
    await expectError(call("t", { path: "a.txt" }), "blocked", "allow_delete");
    expect(existsSync(at("a.txt"))).toBe(true);
  });

  test("removes a file, an empty folder or a link itself, within the policy", async () => {
    const { call, at } = await ownTools(tool, { files, policy: { filesystem: { allow_delete: true } } });
    symlinkSync("../kept", at("link"));
    await expectError(call("t", { path: "full" }), "file_error", "not empty");
    for (const path of ["../kept", "toolsets.yaml", ".env", "."]) await expectError(call("t", { path }), "blocked");
    for (const path of ["a.txt", "full/a", "full", "link"])
      expect(await dataOf(call("t", { path }))).toEqual({ path, deleted: true });
    await expectError(call("t", { path: "a.txt" }), "file_error", "does not exist");
    expect(readdirSync(at("..")).concat(readdirSync(at(".")))).toEqual([
      "kept",
      "work",
      ".env",
      ".keep",
      "toolsets.yaml",
    ]);
  });
});

describe("a secret in a file", () => {
  const [files, env] = [{ "a.ini": `key=${SECRET}\nmode=1\n` }, { API_TOKEN: SECRET }];

  test("is not shown or searched, and not overwritten by its marker", async () => {
    const { call, read } = await stockTools({ files, env });
    const { content } = await dataOf(call("read_file", { path: "a.ini" }));
    expect(content).toBe("key=[redacted]\nmode=1\n");
    expect((await dataOf(call("search_files", { pattern: SECRET.slice(0, 4) }))).matches).toEqual([]);
    await expectError(call("write_file", { path: "a.ini", content }), "file_error", "holds a secret");
    await dataOf(call("patch", { path: "a.ini", old: "mode=1", new: "mode=2" }));
    expect(read("a.ini")).toBe(`key=${SECRET}\nmode=2\n`);
  });

  test("is copied by steps, with all the rest of a long file", async () => {
    const steps = [
      { id: "from", tool: "read_file", args: { path: "a.ini" } },
      { id: "to", tool: "write_file", args: { path: "b.ini", content: "{{steps.from.content}}" } },
    ];
    const project = {
      "definitions/copy.yaml": { name: "copy", description: "A.", execution: { type: "steps", steps } },
    };
    const { call, read } = await stockTools({ files: { "a.ini": SECRET + numbered(20_000) }, env, project });
    await dataOf(call("copy"));
    expect(read("b.ini") === read("a.ini")).toBe(true);
  });
});
