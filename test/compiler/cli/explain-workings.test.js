import { expect, test } from "vitest";
import { readProjectFiles } from "../../../dist/compiler/cli/project-files.js";
import { analyze } from "../../../dist/compiler/project/analyze.js";
import { cli, root, toolFiles, writeProject } from "../../support/project.js";

test("explain says which path each expression takes, and which alternative is in use", async () => {
  const output = { transform: '$formatNumber(price, "0.00")', error_when: "ok = false" };
  const directory = writeProject(toolFiles({ execution: [{ url: "${FIRST}/x" }, { url: "${SECOND}/x", output }] }));
  const { stdout } = await cli(["explain", "t", "-C", directory], { env: { SECOND: "http://127.0.0.1:1" } });
  expect(stdout).toContain("It runs by alternative 2");
  expect(stdout).toContain("Its transform runs in the interpreter, in a worker, because it calls $formatNumber.");
  expect(stdout).toContain("Its error_when is lowered");
});

test("every expression of the stock library is lowered", () => {
  const expressions = [];
  JSON.stringify(analyze(readProjectFiles(root).sources).project, (_, value) => {
    if (typeof value?.jsonata === "string") expressions.push(value);
    return value;
  });
  expect(expressions.length).toBeGreaterThan(40);
  expect(expressions.filter(({ lowered }) => lowered === undefined)).toEqual([]);
});
