import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { commandTool, ownTools, SECRET, text } from "../../../support/local.js";
import { diagnosticsOf, toolFiles } from "../../../support/project.js";
import { dataOf, expectError, gate, schemaIn } from "../../../support/runtime.js";

const node = (code, ...more) => [process.execPath, "-e", code, "--", ...more];
const words = { type: "array", items: { type: "string" } };

/** A tool whose result is the arguments that its program got. They follow a "--" that the definition cannot see. */
async function echoing(argv, parameters, options) {
  const files = {
    "echo.sh": `#!/bin/sh\nexec '${process.execPath}' -p 'JSON.stringify(process.argv.slice(1))' -- "$@"\n`,
  };
  const tool = commandTool({ argv: ["./echo.sh", ...argv] }, { parameters, output: { format: "json" } });
  const { call, at } = await ownTools(tool, { files, ...options });
  chmodSync(at("echo.sh"), 0o755);
  return (args) => call("t", args);
}

describe("argv", () => {
  test("keeps any text as one element, which no shell reads", async () => {
    const call = await echoing(["{{a}}", "--name={{a}}"], { a: text }, { env: { X: "expanded" } });
    for (const a of ["$(echo x); `echo y` | cat > out", "two words", "'\"\\", "*", "${X}", "{{a}}", "a\nb", "é😀", ""])
      expect(await dataOf(call({ a }))).toEqual([a, `--name=${a}`]);
  });

  test("splices lists, leaves out what is absent, and keeps 0, false and a number's spelling", async () => {
    const parameters = { list: words, n: { type: "integer" }, flag: { type: "boolean" } };
    const argv = [
      "{{list}}",
      "{{n}}",
      "{{flag}}",
      "{{#if flag}}--yes{{/if}}",
      ["x", "{n}"],
      { $expr: "list.(`x` & $)" },
    ];
    const call = await echoing(argv, parameters);
    expect(await dataOf(call({}))).toEqual(["x"]);
    expect(await dataOf(call({ list: ["a b", "c"], n: 0, flag: false }))).toEqual([
      "a b",
      "c",
      "0",
      "false",
      "x",
      "0",
      "a b",
      "c",
    ]);
    const project = {
      "definitions/spelt.yaml":
        "name: spelt\ndescription: A.\nexecution: { type: command, argv: [echo, 0755, 1.10, true] }",
    };
    expect((await dataOf((await ownTools([], { project })).call("spelt"))).stdout).toBe("0755 1.10 true\n");
  });

  test.each([
    ["a whole element", ["{{a}}"]],
    ["the start of an element", ["{{a}}.txt"]],
    ["an element of a nested list", [["{{a}}"]]],
    ["an element inside #if", ["{{#if a}}{{a}}{{/if}}"]],
    ["an item of a list", ["{{list}}"]],
  ])("refuses an option as %s, but only before --", async (_, argv) => {
    const [parameters, args] = [
      { a: text, list: words },
      { a: "--force", list: ["x", "--force"] },
    ];
    await expectError((await echoing(argv, parameters))(args), "invalid_arguments", 'must not start with "-"');
    expect((await dataOf((await echoing(["--", ...argv], parameters))(args))).at(-1)).toMatch(/^--force/);
  });

  test("takes an option from verbatim or a variable, and a negative number", async () => {
    const parameters = { a: text, n: { type: "integer" } };
    const call = await echoing(["{{verbatim a}}", "${FLAG}", "{{n}}"], parameters, { env: { FLAG: "-v" } });
    expect(await dataOf(call({ a: "--all", n: -5 }))).toEqual(["--all", "-v", "-5"]);
  });

  test("is not opened to options by a -- that an argument gave", async () => {
    const call = await echoing(["{{verbatim a}}", "{{b}}"], { a: text, b: text });
    await expectError(call({ a: "--", b: "-x" }), "invalid_arguments", "b");
  });

  test("refuses what no program could be given", async () => {
    const call = await echoing(["{{a}}"], { a: text });
    await expectError(call({ a: "a\0b" }), "invalid_arguments", "NUL");
    await expectError(call({ a: "\ud800" }), "invalid_arguments");
    await expectError(call({ a: "x".repeat(3e6) }), "command_error", "too long");
  });
});

test("the child gets PATH, HOME, LANG and its env, and nothing else", async () => {
  const tool = commandTool(
    { argv: node("console.log(JSON.stringify(process.env))"), env: { MODE: "{{mode}}", REGION: "${REGION}", N: 1 } },
    { parameters: { mode: { type: "string" } }, output: { format: "json" } },
  );
  const machine = { PATH: "/usr/bin", HOME: "/home/someone", LANG: "C" };
  const { call } = await ownTools(tool, { env: { ...machine, REGION: "eu", OTHER: "x", API_TOKEN: SECRET } });
  expect(await dataOf(call("t", { mode: "a\nb" }))).toEqual({ ...machine, MODE: "a\nb", REGION: "eu", N: "1" });
  expect(await dataOf(call("t"))).toEqual({ ...machine, REGION: "eu", N: "1" });
});

test("stdin is text, or a tree as JSON, or closed; a program need not read it", async () => {
  const parameters = { a: text };
  const { call } = await ownTools([
    commandTool({ argv: ["cat"], stdin: "{{a}}" }, { name: "plain", parameters }),
    commandTool({ argv: ["cat"], stdin: { said: "{{a}}", n: 1 } }, { name: "tree", parameters }),
    commandTool({ argv: ["cat"] }, { name: "none" }),
    commandTool({ argv: ["true"], stdin: "{{a}}" }, { name: "deaf", parameters }),
  ]);
  const long = "é".repeat(1e6);
  expect((await dataOf(call("plain", { a: long }))).stdout === long).toBe(true);
  expect((await dataOf(call("tree", { a: '"' }))).stdout).toBe('{"said":"\\"","n":1}');
  expect(await dataOf(call("none"))).toEqual({ exit_code: 0, stdout: "", stderr: "" });
  expect((await dataOf(call("deaf", { a: long }))).exit_code).toBe(0);
});

test("a folder that the author fixed is trusted, and one from an argument is judged", async () => {
  const { call, at } = await ownTools(
    [
      commandTool({ argv: ["pwd"], cwd: "../beside" }, { name: "fixed" }),
      commandTool({ argv: ["pwd"], cwd: "{{a}}" }, { name: "chosen", parameters: { a: { type: "string" } } }),
      commandTool({ argv: ["pwd"], cwd: "src/{{a}}" }, { name: "under", parameters: { a: text } }),
    ],
    { files: { "../beside/a": "", "src/lib/a": "" } },
  );
  const folderOf = async (name, a) => (await dataOf(call(name, { a }))).stdout.trim();
  expect(await folderOf("fixed")).toBe(at("../beside"));
  expect(await folderOf("chosen")).toBe(at("."));
  expect(await folderOf("under", "lib")).toBe(at("src/lib"));
  await expectError(call("chosen", { a: "../beside" }), "blocked", "allowed_paths");
  await expectError(call("under", { a: ".." }), "blocked", "leads out of src/");
  await expectError(call("chosen", { a: "src/lib/a" }), "command_error", "no folder src/lib/a");
});

describe("the result", () => {
  const run = async (code, output, execution, options) =>
    (await ownTools(commandTool({ argv: ["sh", "-c", code], ...execution }, { output }), options)).call("t");

  test("holds a failure's status and both streams", async () => {
    expect(await dataOf(run("echo a; echo b >&2; exit 3"))).toEqual({ exit_code: 3, stdout: "a\n", stderr: "b\n" });
    expect((await dataOf(run("kill -TERM $$"))).exit_code).toBe(143);
    expect(await dataOf(run("echo a; exit 3", { transform: "exit_code" }))).toBe(3);
    await expectError(run("echo b >&2; exit 3", { error_when: "exit_code > 1", error_message: "stderr" }), "api_error");
  });

  test.each([
    ["json", `{"id":9007199254740993}`, { id: "9007199254740993" }],
    ["json", "", null],
    ["text", "[1]", "[1]"],
    ["auto", "[1]", [1]],
    ["auto", "plain", "plain"],
    ["xml", "<a>1</a>", { a: "1" }],
    ["binary", "abc", { mime_type: "application/octet-stream", base64: "YWJj" }],
  ])("with format %s, %j is parsed", async (format, printed, wanted) => {
    expect(await dataOf(run(`printf %s '${printed}'`, { format }))).toEqual(wanted);
  });

  test("with a format, a failure and bad output are errors", async () => {
    await expectError(run("echo [1]; echo no access >&2; exit 2", { format: "json" }), "command_error", "2: no access");
    await expectError(run("echo oops", { format: "json" }), "invalid_response", "oops");
  });

  test("of endless output is a marked cut or, with a format, an error", async () => {
    const small = { max_response_size: 1000 };
    expect(await dataOf(run("echo why >&2; yes", undefined, small))).toMatchObject({
      truncated: true,
      stdout: "y\n".repeat(500),
    });
    expect(await dataOf(run("yes >&2", undefined, small))).toMatchObject({ truncated: true, stdout: "" });
    expect(await dataOf(run("yes | head -c 1000", undefined, small))).not.toHaveProperty("truncated");
    await expectError(run("yes", { format: "text" }), "response_too_large", "16 MB");
  });

  test("keeps stderr in sight when stdout is over the budget", async () => {
    const tool = commandTool({ argv: ["sh", "-c", "seq 9999; echo the cause >&2"] }, { max_result_size_chars: 500 });
    const shown = await (await ownTools(tool)).registry.dispatch("t", {});
    expect(shown.length).toBeLessThanOrEqual(500);
    expect(JSON.parse(shown)).toMatchObject({ truncated: true, preview: expect.stringContaining("the cause") });
  });

  test("holds no secret, nor the half of one at a cut", async () => {
    const [execution, options] = [{ env: { T: "${API_TOKEN}" } }, { env: { API_TOKEN: SECRET } }];
    expect((await dataOf(run("echo $T", undefined, execution, options))).stdout).toBe("[redacted]\n");
    await expectError(run("echo $T >&2; false", { format: "text" }, execution, options), "command_error", "[redacted]");
    const cut = { ...execution, max_response_size: 110 };
    const { stdout } = await dataOf(run("printf %0100d%s 0 $T", undefined, cut, options));
    expect(stdout).toMatch(/^0+$/);
  });
});

test("a program that is missing or cannot be executed is named", async () => {
  const tool = commandTool({ argv: ["{{program}}"] }, { parameters: { program: text } });
  const { call } = await ownTools(tool, { files: { "plain.txt": "" } });
  await expectError(call("t", { program: "no-such-program" }), "command_error", "no-such-program", "not installed");
  await expectError(call("t", { program: "./plain.txt" }), "command_error", "may be executed");
  await expectError(call("t", { program: "" }), "invalid_arguments");
});

describe("allowed_commands", () => {
  const tool = commandTool(
    { argv: ["{{program}}", "{{args}}"] },
    { parameters: { program: text, args: words }, confirm: true },
  );
  const project = {
    "toolsets.yaml": { toolsets: { ops: { tools: ["t"], config: { "t.allowed_commands": ["echo"] } } } },
  };

  test("lets only those programs run, by that very name, and asks no approval for others", async () => {
    const asked = [];
    const approve = ({ args }) => asked.push(args.program) > 0;
    const { call, registry } = await ownTools(tool, { project, enabledToolsets: ["ops"], approve });
    expect((await dataOf(call("t", { program: "echo", args: ["-n", "a; b"] }))).stdout).toBe("a; b");
    for (const program of ["true", "/bin/echo", "./echo", "echo; true"])
      await expectError(call("t", { program }), "blocked", "allowed_commands holds only echo");
    expect(asked).toEqual(["echo"]);
    expect((await schemaIn(registry)).description).toContain("only these programs: echo.");
  });

  test("does not apply while its toolset is not enabled", async () => {
    const { call } = await ownTools(tool, { project, approve: () => true });
    expect((await dataOf(call("t", { program: "true" }))).exit_code).toBe(0);
  });
});

test("a command does not start before it is approved", async () => {
  const [asked, answer] = [gate(), gate()];
  const approve = () => {
    asked.open();
    return answer.opened;
  };
  const { call, read } = await ownTools(commandTool({ argv: ["touch", "made"] }, { confirm: true }), { approve });
  const pending = call("t");
  await asked.opened;
  expect(() => read("made")).toThrow();
  answer.open(true);
  await dataOf(pending);
  expect(read("made")).toBe("");
});

test.each([
  ["argv as one string", { type: "command", argv: "git status" }, "invalid_value", "[git, status]"],
  ["words in the program", { type: "command", argv: ["git log", "-1"] }, "invalid_command", "[git, ...]"],
  ["no argv", { type: "command" }, "missing_key", "argv"],
  ["argv with no type", { argv: ["ls"] }, "conflicting_keys", "type: command"],
  ["tools with no sandbox", { type: "command", argv: ["sh"], tools: ["t"] }, "conflicting_keys", "sandbox: true"],
  ["an unknown tool", { type: "command", argv: ["sh"], sandbox: true, tools: ["tt"] }, "unknown_tool", '"t"'],
  ["a field of another op", { type: "file", op: "list", content: "x" }, "conflicting_keys", "path, glob"],
  ["a patch with no new text", { type: "file", op: "patch", path: "a", old: "x" }, "missing_key", '"new"'],
  ["a misspelt op", { type: "file", op: "raed", path: "a" }, "invalid_value", '"read"'],
])("the compiler refuses %s", (_, execution, code, words) => {
  const found = diagnosticsOf(toolFiles({ execution }));
  expect(found.map((diagnostic) => diagnostic.code)).toEqual([code]);
  expect(`${found[0].message} ${found[0].hint}`).toContain(words);
});

test("a parsed command that writes only to stderr has failed, though it exits with 0", async () => {
  const outcome = async (script, output) =>
    (await ownTools(commandTool({ argv: ["sh", "-c", script] }, { output }))).call("t");
  const rows = { format: "json", list: true, transform: '{ "name": name }' };
  for (const script of ["echo no such table >&2", "echo; echo no such table >&2"])
    await expectError(outcome(script, rows), "command_error", "no such table");
  expect(await dataOf(outcome(`echo warning >&2; echo '{"name":"a"}'`, rows))).toEqual([{ name: "a" }]);
  expect(await dataOf(outcome("echo warning >&2", { format: "text" }))).toBe("");
  expect(await dataOf(outcome("true", { format: "json" }))).toBe(null);
});
