import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, toolFiles, writeProject } from "../../support/project.js";

const createdIn = (stdout) => [...stdout.matchAll(/^created (.+)$/gm)].map(([, path]) => path);

test("a service is copied, compiles, and is not overwritten by a second run", async () => {
  const cwd = writeProject();
  const { status, stdout, stderr } = await cli(["add", "jira"], { cwd });
  expect(status).toBe(0);
  expect(stderr).toContain("JIRA_URL");
  expect((await cli(["check", "--strict"], { cwd })).status).toBe(0);
  const edited = join(cwd, createdIn(stdout).at(-1));
  writeFileSync(edited, "# mine\n");
  expect(createdIn((await cli(["add", "jira"], { cwd })).stdout)).toEqual([]);
  expect(readFileSync(edited, "utf8")).toBe("# mine\n");
});

test("a tool whose name the project already has is left out", async () => {
  const cwd = writeProject(toolFiles({ name: "jira_search", execution: { url: "${API}" } }));
  const { stdout, stderr } = await cli(["add", "jira_search"], { cwd });
  expect(stderr).toContain("already defined at definitions/jira_search.yaml");
  expect(createdIn(stdout)).toEqual([]);
});

test("no name lists the stock, and an unknown name copies nothing", async () => {
  const cwd = writeProject();
  expect(await cli(["add"], { cwd })).toMatchObject({ status: 0, stdout: expect.stringContaining("jira_search") });
  const unknown = await cli(["add", "jira", "jria"], { cwd });
  expect(unknown).toMatchObject({ status: 1, stderr: expect.stringContaining('Did you mean "jira"?') });
  expect(existsSync(join(cwd, "definitions"))).toBe(false);
});

test("it warns of a service that the copies would inherit", async () => {
  const cwd = writeProject({ "definitions/_service.yaml": { auth: { type: "bearer", token: "${OWN_TOKEN}" } } });
  expect((await cli(["add", "jira"], { cwd })).stderr).toContain("definitions/_service.yaml applies");
});
