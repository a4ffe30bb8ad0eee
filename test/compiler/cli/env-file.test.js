import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, cliPath, run, toolFiles, writeProject } from "../../support/project.js";

async function valueFrom(files, env, flags = []) {
  const tool = { execution: { url: "http://127.0.0.1/", headers: { "X-Value": "${VALUE:-unset}" } } };
  const directory = writeProject({ ...toolFiles(tool), ...files });
  const { stdout } = await cli(["-C", directory, "call", "t", "--dry-run", ...flags], { env, cwd: directory });
  return JSON.parse(stdout).headers["x-value"];
}

test.each([
  ["export, quotes and comments", '# keys\nexport VALUE = "a b" # why\n', "a b"],
  ["a # inside a value", "VALUE=pass#word # why\n", "pass#word"],
  ["UTF-16 and CRLF", Buffer.from("\ufeffVALUE=a\r\nOTHER=b\r\n", "utf16le"), "a"],
  ["Windows-1252 after the mark of UTF-8", Buffer.from("\xef\xbb\xbf# keys\nVALUE=\xe9\n", "latin1"), "é"],
])(".env may have %s", async (_, content, value) => {
  expect(await valueFrom({ ".env": content })).toBe(value);
});

test("the real environment wins", async () => {
  expect(await valueFrom({ ".env": "VALUE=file\n" }, { VALUE: "real" })).toBe("real");
});

test("a folder called .env is passed over", async () => {
  expect(await valueFrom({ ".env/pyvenv.cfg": "" })).toBe("unset");
});

test("--env-file takes the place of .env, and later files win", async () => {
  const files = { ".env": "VALUE=default\n", a: "VALUE=a\n", b: "VALUE=b\n", other: "OTHER=1\n" };
  expect(await valueFrom(files, {}, ["--env-file", "a", "--env-file=b", "--env-file", "other"])).toBe("b");
  expect(await valueFrom(files, {}, ["--env-file", "other"])).toBe("unset");
});

test.each(["list", "add"])("%s names a file of --env-file that is missing", async (command) => {
  const directory = writeProject(toolFiles({ execution: { url: "http://127.0.0.1/" } }));
  // Without "--", Node refuses it first.
  const { status, stderr } = await run(process.execPath, ["--", cliPath, command, "--env-file", "gone"], {
    cwd: directory,
  });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/--env-file .*gone cannot be read/)]);
});

test("a client's settings carry --env-file, as an absolute path", async () => {
  const cwd = writeProject({ ...toolFiles({ execution: { url: "${API}" } }), "prod.vars": "" });
  const { stdout } = await cli(["serve", "--env-file", "prod.vars", "--print-config", "cursor"], { cwd });
  expect(JSON.parse(stdout).mcpServers["hermes-compile"].args.slice(-2)).toEqual([
    "--env-file",
    join(cwd, "prod.vars"),
  ]);
});

test("file tools are kept from a file of --env-file, and from a link that names it", async () => {
  const parameters = { path: { type: "string", required: true } };
  const cwd = writeProject({
    ...toolFiles([
      { name: "read", parameters, execution: { type: "file", op: "read", path: "{{path}}" } },
      { name: "remove", parameters, execution: { type: "file", op: "delete", path: "{{path}}" } },
    ]),
    "toolsets.yaml": { policy: { filesystem: { allow_delete: true } } },
    "config/prod.vars": "VALUE=private\n",
  });
  symlinkSync("config/prod.vars", join(cwd, "current"));
  const call = async (...args) => JSON.parse((await cli(["call", ...args, "--env-file", "current"], { cwd })).stdout);
  expect(await call("read", "path=config/prod.vars")).toMatchObject({ code: "blocked" });
  expect(await call("remove", "path=current")).toMatchObject({ code: "blocked" });
  expect(readFileSync(join(cwd, "current"), "utf8")).toBe("VALUE=private\n");
});

test("with --env-file, a missing variable's hint does not name .env", async () => {
  const cwd = writeProject({ ...toolFiles({ execution: { url: "${API}/x" } }), "prod.vars": "OTHER=1" });
  const { stdout } = await cli(["call", "t", "--env-file", "prod.vars"], { cwd });
  expect(stdout).toContain("also in a file of --env-file");
});
