import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { cli, writeProject } from "../../support/project.js";

test("a new project has no warnings, runs, and points editors at schemas that exist", async () => {
  const directory = join(writeProject(), "new");
  const hermes = (...args) => cli(["-C", directory, ...args]);
  expect((await hermes("init")).status).toBe(0);
  expect((await hermes("build", "--strict")).status).toBe(0);
  expect((await hermes("call", "hello", "name=you")).stdout).toBe('{"greeting":"Hello, you!"}\n');
  for (const path of ["definitions/hello.yaml", "toolsets.yaml"].map((name) => join(directory, name))) {
    const [, schema] = /\$schema=(.*)/.exec(readFileSync(path, "utf8"));
    expect(existsSync(resolve(dirname(path), schema))).toBe(true);
  }
});

test("nothing is overwritten", async () => {
  const mine = { "definitions/hello.yaml": "# mine\n", "toolsets.yml": "# mine\n", ".gitignore": "mine\n" };
  const directory = writeProject(mine);
  expect((await cli(["init"], { cwd: directory })).status).toBe(0);
  for (const [path, text] of Object.entries(mine)) expect(readFileSync(join(directory, path), "utf8")).toBe(text);
  expect(existsSync(join(directory, "toolsets.yaml"))).toBe(false);
});
