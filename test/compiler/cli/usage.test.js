import { expect, test } from "vitest";
import { sampleProject } from "../../support/sample-project.js";

const { hermes } = sampleProject({
  "throws.mjs": 'export default () => { throw new Error("no licence"); };',
  "empty.mjs": "export {};",
});

test.each([
  ["biuld", 2, "build"],
  ["build --nope", 2, "--nope"],
  ["build --format xml", 2, "github"],
  ["build -o out.txt", 2, ".mjs"],
  ["build --watch --check", 2, "--check"],
  ["explain", 2, "name"],
  ["call echo text", 2, "key=value"],
  ["list -C nowhere", 1, "init"],
  ["build --watch -C nowhere", 1, "nowhere"],
  ["init -C empty.mjs", 1, "empty.mjs"],
  ["list --toolset wbe", 1, '"web"'],
  ["list --disable-tool ecko", 1, '"echo"'],
  ["list --platform cli", 1, "platform"],
  ["explain serch", 1, '"search"'],
  ["list --plugin absent.mjs", 1, "absent.mjs"],
  ["list --plugin throws.mjs", 1, "no licence"],
  ["list --plugin empty.mjs", 1, "default export"],
])("%s exits with %i and a plain message", async (line, expected, says) => {
  const { status, stdout, stderr } = await hermes(line.split(" "));
  expect({ status, stdout }).toEqual({ status: expected, stdout: "" });
  expect(stderr).toContain(says);
  expect(stderr).not.toMatch(/^\s+at |has a bug|\bE[A-Z]{4,}:/m);
});

test("help and the version go to stdout", async () => {
  expect(await hermes(["--help"])).toEqual({ status: 0, stdout: expect.stringContaining("explain"), stderr: "" });
  expect(await hermes(["--version"])).toEqual({ status: 0, stdout: expect.stringMatching(/^\d+\.\d+/), stderr: "" });
});
