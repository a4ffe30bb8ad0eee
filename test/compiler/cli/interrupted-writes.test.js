import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { cli, cliPath, run, toolFiles, writeProject } from "../../support/project.js";
import { documentOf } from "../openapi/support.js";

/** Loaded before the command, it kills the process just before the rename that KILL_AT counts. */
const KILLER = `import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
const { renameSync } = fs;
let count = 0;
fs.renameSync = (...args) => (++count === Number(process.env.KILL_AT) ? process.kill(process.pid, "SIGKILL") : renameSync(...args));
syncBuiltinESMExports();
`;

async function killedAt(count, args, cwd) {
  const killer = pathToFileURL(join(writeProject({ "killer.mjs": KILLER }), "killer.mjs")).href;
  const { status } = await run(process.execPath, ["--import", killer, cliPath, ...args], {
    cwd,
    env: { KILL_AT: count },
  });
  expect(status).toBe("SIGKILL");
}

function contentsOf(directory) {
  const paths = readdirSync(directory, { recursive: true }).filter((path) => statSync(join(directory, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(directory, path), "utf8")]));
}

test.each([[["init"]], [["add", "gitea"]]])("%j mends what a full disk or a kill left", async (args) => {
  const [whole, cwd] = [writeProject(), writeProject()];
  await cli(args, { cwd: whole });
  // With no room for a file to grow, a write fails as it does on a full disk.
  const full = await run("sh", ["-c", 'ulimit -f 0; exec "$@"', "sh", process.execPath, cliPath, ...args], { cwd });
  expect([full.status, full.stderr, contentsOf(cwd)]).toEqual([1, expect.stringMatching(/\.yaml: file too large/), {}]);
  await killedAt(2, args, cwd);
  expect((await cli(args, { cwd })).status).toBe(0);
  expect(contentsOf(cwd)).toEqual(contentsOf(whole));
});

test("an empty file is filled, and files that only look staged are left", async () => {
  const others = { "notes.txt.99999999.tmp": "mine", [`toolsets.yaml.${process.pid}.tmp`]: "of a running process" };
  const cwd = writeProject({ "toolsets.yaml": "", ...others });
  expect((await cli(["init"], { cwd })).stdout).toMatch(/created toolsets.yaml/);
  expect(contentsOf(cwd)).toMatchObject({ "toolsets.yaml": expect.stringContaining("starter"), ...others });
});

test.each([0o600, 0o666, 0o755])("a replaced file keeps its mode %d", async (mode) => {
  const tool = { execution: { type: "expression" }, output: { transform: "1" } };
  const cwd = writeProject({ ...toolFiles(tool), "registry.mjs": "old" });
  chmodSync(join(cwd, "registry.mjs"), mode);
  await cli(["build", "-o", "registry.mjs"], { cwd });
  expect(readFileSync(join(cwd, "registry.mjs"), "utf8")).toContain("createRegistry");
  expect(statSync(join(cwd, "registry.mjs")).mode & 0o777).toBe(mode);
});

// An import of this document renames six files: the pending record, three tools, the toolsets and the record.
test.each([[[1]], [[3]], [[6]], [[4, 4]]])("imports killed at renames %j leave no trace in the next", async (kills) => {
  const version = (number) => {
    const get = (operationId) => ({ get: { operationId, summary: `Version ${number}.`, tags: ["pets"] } });
    const tags = [{ name: "pets", description: `Version ${number}.` }];
    return JSON.stringify(documentOf({ "/a": get("a"), "/b": get("b"), "/c": get("c") }, { tags }));
  };
  const args = ["import", "api.json"];
  const [whole, cwd] = [writeProject({ "api.json": version(9) }), writeProject({ "api.json": version(0) })];
  await Promise.all([cli(args, { cwd: whole }), cli(args, { cwd })]);
  for (const [index, count] of kills.entries()) {
    writeFileSync(join(cwd, "api.json"), version(index + 1));
    await killedAt(count, args, cwd);
  }
  writeFileSync(join(cwd, "api.json"), version(9));
  expect((await cli(args, { cwd })).stdout).not.toMatch(/Conflicts|Edited/);
  expect(contentsOf(cwd)).toEqual(contentsOf(whole));
});
