import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { compile } from "hermes-compile/compiler";
import { describe, expect, test } from "vitest";
import { withFileLock } from "../../../../dist/runtime/local/file-lock.js";
import { scratchName } from "../../../../dist/runtime/local/storage.js";
import { ownTools, SECRET, STOCK, stockTools, text, workspace } from "../../../support/local.js";
import { run, writeProject } from "../../../support/project.js";
import { dataOf, expectError } from "../../../support/runtime.js";

describe("edits of one file", () => {
  test("by two processes lose nothing, and leave nothing beside it", async () => {
    const lines = (word) => ["a", "b"].flatMap((who) => Array.from({ length: 60 }, (_, n) => `${word} ${who}${n};`));
    const { cwd, read } = workspace({ "a.txt": lines("todo").join("\n") });
    const module = join(writeProject(compile(STOCK, { output: "registry.mjs" }).files), "registry.mjs");
    const code = `
      const registry = (await import("${pathToFileURL(module)}")).createRegistry();
      const who = process.argv[1];
      await registry.call("write_file", { path: "new/folder/" + who, content: "" });
      while ((await registry.call("list_files", { path: "new/folder", glob: "?" })).data.entries.length < 2);
      for (let n = 0; n < 60; n++)
        await registry.call("patch", { path: "a.txt", old: "todo " + who + n + ";", new: "done " + who + n + ";" });`;
    await Promise.all(
      ["a", "b"].map((who) => run(process.execPath, ["--input-type=module", "-e", code, who], { cwd })),
    );
    expect(read("a.txt").split("\n")).toEqual(lines("done"));
    expect(readdirSync(cwd).sort()).toEqual([".keep", "a.txt", "new"]);
  });

  test("wait for whoever holds it, and do nothing once they have timed out", async () => {
    const { call, at, read } = await stockTools({ files: { a: "old" }, timeoutMs: 300 });
    await withFileLock(at(scratchName("a", "lock")), async () => {
      await expectError(call("write_file", { path: "a", content: "new" }), "timeout");
      await expectError(call("patch", { path: "a", old: "old", new: "new" }), "timeout");
    });
    await withFileLock(at(scratchName("a", "lock")), () => expect(read("a")).toBe("old"));
  });

  test("clear what a killed one left", async () => {
    const { call, at, cwd } = await stockTools({ files: { a: "old", [scratchName("a", "tmp")]: "half" } });
    mkdirSync(at(scratchName("a", "lock")));
    await dataOf(call("patch", { path: "a", old: "old", new: "new" }));
    await expectError(call("patch", { path: "none/a", old: "old", new: "new" }), "file_error", "does not exist");
    expect(readdirSync(cwd).sort()).toEqual([".keep", "a"]);
  });
});

describe("patch", () => {
  const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

  test.for([
    ["across mixed line breaks", "a\r\nb\nc\r\nd\n", "a\nb\nc", "a\nB\nc", "a\r\nB\nc\r\nd\n"],
    ["a line into mixed ones", "a\nb\r\nc\nd\r\n", "a\nb\nc\nd", "z\na\nb\nc\nd", "z\na\nb\r\nc\nd\r\n"],
    ["lines for one CRLF line among others", "a\nb\r\nc\n", "b", "b\nB", "a\nb\r\nB\r\nc\n"],
    ["from the middle of a CRLF", "a\r\nb\nc\n", "\nb", "", "a\nc\n"],
    ["LF by an old text with CRLF", "a\nb\n", "a\r\nb", "A\r\nb", "A\nb\n"],
    ["line breaks that are spelt out", "a\r\nb\n", "a\r\nb", "a\nb", "a\nb\n"],
    ["lines that end in CR", "a\rb\r", "a\nb", "a\nc\nb", "a\rc\rb\r"],
    ["UTF-8 with a bad byte", bytes("café ", [0xff], " x"), "café", "thé 😀", bytes("thé 😀 ", [0xff], " x")],
    ["that with a BOM", bytes("\ufeffa ", [0xe9]), "a", "é", bytes("\ufeffé ", [0xe9])],
    [
      "Windows-1252 by what it holds",
      bytes([0x93], "a", [0x94, 0x81]),
      "“a”",
      "“b” “c”",
      bytes([0x93], "b", [0x94, 0x20, 0x93], "c", [0x94, 0x81]),
    ],
    [
      "UTF-8 whose BOM outweighs its bad bytes",
      bytes("\ufeffa", [0xe9, 0xe9]),
      "a",
      "é",
      bytes("\ufeffé", [0xe9, 0xe9]),
    ],
    ["UTF-8 with U+FFFD and a bad byte", bytes("a\ufffd", [0xff]), "a", "é", bytes("é\ufffd", [0xff])],
    [
      "UTF-16 with half a pair",
      Buffer.from("\ufeffa\ud83d", "utf16le"),
      "a",
      "é",
      Buffer.from("\ufeffé\ud83d", "utf16le"),
    ],
    ["ASCII beside a bad byte", bytes("a ", [0xff]), "a", "b", bytes("b ", [0xff])],
  ])("patches %s", async ([, before, old, replacement, after]) => {
    const { call, at } = await stockTools({ files: { a: before } });
    await dataOf(call("patch", { path: "a", old, new: replacement }));
    expect(readFileSync(at("a"))).toEqual(bytes(after));
  });

  test("keeps the break of every line that it does not add or remove", async () => {
    const { call, read, write } = await stockTools();
    const breaks = fc.array(fc.constantFrom("\n", "\r\n"), { minLength: 6, maxLength: 6 });
    const property = fc.asyncProperty(breaks, fc.nat(2), fc.nat(3), async (ends, from, more) => {
      const lines = ends.map((end, index) => `line ${index}${end}`);
      write("a", lines.join(""));
      const old = lines.slice(from, from + more + 1).join("");
      const plain = old.replaceAll("\r", "");
      await dataOf(call("patch", { path: "a", old: plain, new: plain.toUpperCase() }));
      expect(read("a")).toBe(lines.join("").replace(old, old.toUpperCase()));
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("writes no euro sign into Latin-1, and takes UTF-32 for no text", async () => {
    const { call } = await stockTools({
      files: { old: bytes("a", [0xe9]), wide: bytes([0xff, 0xfe, 0, 0, 97, 0, 0, 0]) },
    });
    await expectError(call("patch", { path: "old", old: "a", new: "€" }), "file_error", "it is not UTF-8");
    await expectError(call("patch", { path: "wide", old: "a", new: "b" }), "file_error", "binary");
  });

  test("refuses, with the cause, what it cannot be sure of", async () => {
    const files = { mixed: "a\r\nb a\r\nb\n", damaged: bytes("é ", [0xff], " x"), unknown: bytes("a ", [0x92]) };
    const { call, at } = await stockTools({ files });
    const patch = (path, old) => call("patch", { path, old, new: "ü" });
    expect((await dataOf(call("read_file", { path: "damaged" }))).content).toBe("é \ufffd x");
    await expectError(patch("mixed", "a\nb"), "file_error", "more than once");
    await expectError(patch("damaged", "\ufffd x"), "file_error", "a byte that is not UTF-8");
    await expectError(patch("unknown", "a"), "file_error", "it is not UTF-8");
    for (const [path, content] of Object.entries(files)) expect(readFileSync(at(path))).toEqual(bytes(content));
  });
});

describe("the marker of a redacted secret", () => {
  const env = { API_TOKEN: SECRET };
  const files = { "a.ini": `key=${SECRET}\nmode=1\n`, "b.ini": "mode=1\n", "notes.md": "It shows [redacted].\n" };

  test("is not copied into any file", async () => {
    const { call, read, cwd } = await stockTools({ files, env });
    const { content } = await dataOf(call("read_file", { path: "a.ini" }));
    for (const path of ["new/copy.ini", "b.ini"])
      await expectError(call("write_file", { path, content }), "file_error", "stands for a secret");
    for (const path of ["a.ini", "b.ini"])
      await expectError(call("patch", { path, old: "mode=1", new: content }), "file_error", "stands for a secret");
    await expectError(call("patch", { path: "a.ini", old: content, new: "" }), "file_error", "either side");
    for (const path in files) expect(read(path)).toBe(files[path]);
    expect(readdirSync(cwd)).not.toContain("new");
  });

  test("can be kept where it really stands, and written on purpose", async () => {
    const { call, read } = await stockTools({ files, env });
    await dataOf(call("patch", { path: "notes.md", old: "shows [redacted]", new: "prints [redacted]" }));
    await dataOf(call("write_file", { path: "notes.md", content: `${read("notes.md")}And [redactedX].` }));
    await dataOf(call("patch", { path: "notes.md", old: "dX]", new: "d]" }));
    expect(read("notes.md")).toBe("It prints [redacted].\nAnd [redacted].");
  });

  test("is plain text where there is no secret, or where the author wrote it", async () => {
    await dataOf((await stockTools()).call("write_file", { path: "a", content: "[redacted]" }));
    const execution = { type: "file", op: "write", path: "a", content: "{{name}}: [redacted]" };
    const { call, read } = await ownTools({ parameters: { name: text }, execution }, { env });
    await dataOf(call("t", { name: "phone" }));
    expect(read("a")).toBe("phone: [redacted]");
  });
});
