import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { compile } from "hermes-compile/compiler";
import { expect, test } from "vitest";
import { commandTool, hasBubblewrap, isLinux, STOCK, text } from "../../support/local.js";
import { cli, root, run, sourcesOf, toolFiles, writeProject } from "../../support/project.js";

const lister = { name: "lister", execution: { type: "file", op: "list" } };
const boxed = commandTool({ argv: ["true"], sandbox: true }, { name: "boxed" });

/** What `doctor` and `explain` both say. */
async function expectAdvice(cwd, tool, env, phrases, flags = []) {
  const doctor = await cli(["doctor", ...flags], { cwd, env });
  const explained = await cli(["explain", tool, ...flags], { cwd, env });
  for (const phrase of phrases) for (const { stdout } of [doctor, explained]) expect(stdout).toContain(phrase);
  expect(doctor.status).toBe(1);
}

test.skipIf(!isLinux)("without bubblewrap its tools are not offered, the rest work, and the fix is named", async () => {
  const cwd = writeProject({ ...toolFiles([boxed, lister]), "../bin/prlimit": "" });
  chmodSync(join(cwd, "../bin/prlimit"), 0o755);
  const env = { PATH: join(cwd, "../bin") };
  await expectAdvice(cwd, "boxed", env, ["bwrap is not on PATH", "apt install bubblewrap", "policy.sandbox_type"]);
  expect(JSON.parse((await cli(["call", "boxed"], { cwd, env })).stdout).code).toBe("unavailable");
  expect((await cli(["call", "lister"], { cwd, env })).status).toBe(0);
});

test.skipIf(!isLinux)("a bubblewrap that does not work is quoted", async () => {
  const bin = writeProject({ bwrap: "#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1\n" });
  chmodSync(join(bin, "bwrap"), 0o755);
  const env = { PATH: `${bin}:${process.env.PATH}` };
  await expectAdvice(writeProject(toolFiles(boxed)), "boxed", env, ["No permissions", "allow user namespaces"]);
});

test("a missing program and a missing package are named", async () => {
  const cwd = writeProject({
    ...toolFiles([commandTool({ argv: ["no-such-program"] }), commandTool({ argv: ["true"] }, { name: "needy" })]),
    "toolsets.yaml": {
      toolsets: { a: { tools: ["t", "needy"], config: { "needy.packages": ["sh", "no_such_package"] } } },
    },
  });
  await expectAdvice(cwd, "t", {}, ["no-such-program is not installed", "Install"]);
  await expectAdvice(cwd, "needy", {}, [": no_such_package is not installed", "needy.packages"], ["--toolset", "a"]);
});

test.skipIf(!hasBubblewrap)("so is a program that only the host can see", async () => {
  const bin = writeProject({ mine: "#!/bin/sh\n" });
  chmodSync(join(bin, "mine"), 0o755);
  const env = { PATH: `${bin}:${process.env.PATH}` };
  const project = (sandbox) => writeProject(toolFiles([commandTool({ argv: ["mine"], sandbox }), boxed]));
  await expectAdvice(project(true), "t", env, ["mine is not installed where the sandbox can see it", "allowed path"]);
  expect((await cli(["doctor"], { cwd: project(false), env })).stdout).toContain("No problems");
});

test("doctor warns of a sandbox that isolates nothing", async () => {
  const cwd = writeProject({ ...toolFiles(boxed), "toolsets.yaml": { policy: { sandbox_type: "none" } } });
  expect(await cli(["doctor"], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^warning: boxed can reach/),
  });
});

test("init offers no local tool, and add says when it brings some", async () => {
  const cwd = writeProject();
  await cli(["init"], { cwd });
  expect(JSON.parse((await cli(["doctor", "--json"], { cwd })).stdout).offered).toEqual(["get_repository", "hello"]);
  expect((await cli(["add", "web"], { cwd })).stderr).not.toContain("this machine");
  expect((await cli(["add", "code_execution"], { cwd })).stderr).toMatch(
    /no toolsets are selected: execute_code.*write_file/,
  );
});

test("call works in the project's folder, and a dry run does nothing and shows no secret", async () => {
  const toucher = commandTool(
    { argv: ["touch", "{{name}}"], env: { T: "${API_TOKEN}" } },
    { parameters: { name: text } },
  );
  const directory = writeProject({ ...STOCK, ...toolFiles(toucher), ".env": "API_TOKEN=short" });
  const call = (...args) => cli(["-C", directory, "call", ...args]);
  expect(JSON.parse((await call("t", "name=a", "--dry-run")).stdout)).toEqual({
    type: "command",
    argv: ["touch", "a"],
    env: { T: "[redacted]" },
  });
  expect((await call("write_file", "path=a", "content=x", "--dry-run")).stdout).toContain('"op": "write"');
  expect((await call("write_file", "path=.env", "content=x", "--dry-run")).stdout).toContain("blocked");
  expect(existsSync(join(directory, "a"))).toBe(false);
  await call("write_file", "path=a", "content=x");
  expect(readFileSync(join(directory, "a"), "utf8")).toBe("x");
});

test("a YAML test runs no program and touches no file of the project, and can fail", async () => {
  const tests = (argv) => [{ name: "runs", request: { argv }, response: { exit_code: 1 } }];
  const writer = {
    name: "w",
    execution: { type: "file", op: "write", path: "a", content: "x" },
    tests: [{ name: "writes" }],
  };
  const project = (argv) =>
    writeProject(toolFiles([commandTool({ argv: ["touch", "a"] }, { tests: tests(argv) }), writer]));
  const cwd = project(["touch", "a"]);
  expect((await cli(["test"], { cwd })).status).toBe(0);
  expect(existsSync(join(cwd, "a"))).toBe(false);
  expect((await cli(["test"], { cwd: project(["touch", "b"]) })).status).toBe(1);
});

test("the stock toolsets hold what their names say", async () => {
  const output = join(writeProject(), "registry.mjs");
  await cli(["build", "-C", root, "-o", output]);
  const { toolsets } = await import(pathToFileURL(output).href);
  const { file, terminal, code_execution, git, web } = toolsets;
  expect([toolsets.safe, toolsets.search]).toEqual([web, ["web_search"]]);
  expect(toolsets.debugging).toEqual([...file, ...terminal, ...web].sort());
  expect(toolsets.coding).toEqual([...toolsets.debugging, ...code_execution, ...git].sort());
  expect(toolsets["hermes-cli"]).toEqual(expect.arrayContaining(toolsets.coding));
});

test("the code of local tools is loaded by their first call", async () => {
  const tools = [lister, commandTool({ argv: ["true"] })];
  const directory = writeProject({
    ...compile(sourcesOf(toolFiles(tools)), { output: "registry.mjs" }).files,
    "main.mjs": `
      import { readFileSync } from "node:fs";
      import { Session } from "node:inspector";
      const session = new Session();
      let code = "";
      session.connect();
      session.on("Debugger.scriptParsed", ({ params: { url } }) => {
        if (url.includes("/dist/")) code += readFileSync(new URL(url), "utf8");
      });
      session.post("Debugger.enable");
      const loaded = () => ["node:child_process", "picomatch", "realpathSync"].map((word) => code.includes(word));
      const registry = (await import("./registry.mjs")).createRegistry();
      await registry.definitions();
      const before = loaded();
      await Promise.all([registry.call("t"), registry.call("lister")]);
      console.log(JSON.stringify([before, loaded()]));`,
  });
  expect(JSON.parse((await run(process.execPath, ["main.mjs"], { cwd: directory })).stdout)).toEqual([
    [false, false, false],
    [true, true, true],
  ]);
});
