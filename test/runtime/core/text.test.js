import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { compile } from "hermes-compile/compiler";
import { expect, test } from "vitest";
import { commandTool, ownTools, stockTools } from "../../support/local.js";
import { root } from "../../support/project.js";
import { dataOf, httpTool } from "../../support/runtime.js";

const WORDS = "café €5";
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const MARKED = [
  ["UTF-8", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16", utf16],
  ["big-endian UTF-16", (text) => utf16(text).swap16()],
];
const windows1252 = (text) => Buffer.from(text.replace("€", "\x80"), "latin1");

test.each([...MARKED, ["Windows-1252", windows1252]])("%s is the same in YAML, a reply and a file", async (_, save) => {
  const yaml = save(`name: t\ndescription: ${WORDS}\nexecution: { url: "http://127.0.0.1/" }\n`);
  expect(compile({ "definitions/t.yaml": yaml }).files["generated/registry.ts"]).toContain(WORDS);
  const replies = { headers: { "content-type": "text/plain; charset=latin1" }, body: save(WORDS) };
  expect(await dataOf((await httpTool({}, { replies })).call())).toBe(WORDS);
  const { call } = await stockTools({ files: { a: save(WORDS) } });
  expect((await dataOf(call("read_file", { path: "a" }))).content).toBe(WORDS);
});

test.each(MARKED)("a command may write %s to either stream", async (_, save) => {
  const script = `for (const fd of [1, 2]) fs.writeSync(fd, Buffer.from("${save(WORDS).toString("hex")}", "hex"))`;
  const { call } = await ownTools(commandTool({ argv: [process.execPath, "-e", script] }));
  expect(await dataOf(call("t", {}))).toMatchObject({ stdout: WORDS, stderr: WORDS });
});

test("bundled for the web, decoding is small and needs nothing of Node", async () => {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: ["runtime/core/text.ts"],
    bundle: true,
    minify: true,
    platform: "browser",
    globalName: "text",
    write: false,
  });
  const [{ text: code }] = outputFiles;
  expect(code.length).toBeLessThan(5_000);
  const { textOf } = runInNewContext(`${code};text`, { TextDecoder }, { contextCodeGeneration: { strings: false } });
  expect(textOf(Uint8Array.of(0x8c, 0xea), "Shift_JIS")).toBe("語");
  expect(textOf(utf16(WORDS), "nonsense")).toBe(WORDS);
});
