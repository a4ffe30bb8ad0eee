import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, toolFiles } from "../../support/project.js";
import { sampleProject, search } from "../../support/sample-project.js";

const OUTPUT = "generated/registry.ts";
const ANOTHER = "name: another\ndescription: A tool.\ntoolset: web\nexecution:\n  url: ${API}/x\n";

test("the bare command builds, and leaves an unchanged file untouched", async () => {
  const { directory, hermes } = sampleProject();
  expect(await hermes([])).toEqual({ status: 0, stdout: "", stderr: `Wrote ${OUTPUT} (2 tools).\n` });
  utimesSync(join(directory, OUTPUT), 1, 1);
  expect(await cli(["-C", directory])).toMatchObject({ status: 0, stderr: expect.stringContaining("up to date") });
  expect(statSync(join(directory, OUTPUT)).mtimeMs).toBe(1000);
});

test("JavaScript comes with its declarations, and nothing else is left behind", async () => {
  const { directory, hermes } = sampleProject();
  for (const name of ["a.js", "b.mjs"]) expect((await hermes(["build", "-o", `out/${name}`])).status).toBe(0);
  expect(readdirSync(join(directory, "out")).sort()).toEqual(["a.d.ts", "a.js", "b.d.mts", "b.mjs"]);
});

test("an error keeps the last good output", async () => {
  const { directory, hermes } = sampleProject();
  await hermes(["build"]);
  const good = readFileSync(join(directory, OUTPUT), "utf8");
  writeFileSync(join(directory, "definitions/echo.yaml"), "name: [");
  const { status, stdout, stderr } = await hermes(["build"]);
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  expect(stderr).toContain("definitions/echo.yaml:1:7");
  expect(readFileSync(join(directory, OUTPUT), "utf8")).toBe(good);
});

test("--check writes nothing, and passes only while the output is current", async () => {
  const { directory, hermes } = sampleProject();
  expect((await hermes(["build", "--check"])).status).toBe(1);
  expect(existsSync(join(directory, "generated"))).toBe(false);
  await hermes(["build"]);
  const output = join(directory, OUTPUT);
  writeFileSync(output, readFileSync(output, "utf8").replaceAll("\n", "\r\n"));
  expect((await hermes(["build", "--check"])).status).toBe(0);
  writeFileSync(join(directory, "definitions/another.yaml"), ANOTHER);
  expect(await hermes(["--check"])).toMatchObject({ status: 1, stderr: expect.stringContaining("stale_output") });
});

test("a warning fails the build only with --strict", async () => {
  const { directory, hermes } = sampleProject(toolFiles({ ...search, execution: { url: "${API}/{{query}}" } }));
  expect((await hermes(["build", "--strict"])).status).toBe(1);
  expect(existsSync(join(directory, OUTPUT))).toBe(false);
  expect(await hermes(["build"])).toMatchObject({ status: 0, stderr: expect.stringContaining("2 warnings") });
});

test("definitions are found at any depth, and editors' leftovers are not", async () => {
  const { hermes } = sampleProject({
    "definitions/a/b/two.yml": `${ANOTHER}---\n${ANOTHER.replace("another", "yet_another")}`,
    "definitions/._echo.yaml": "\0\x05[",
    "definitions/echo.yaml~": "[",
    "definitions/README.md": "[",
  });
  expect((await hermes(["build"])).stderr).toBe(`Wrote ${OUTPUT} (4 tools).\n`);
});
