import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cli } from "../../support/project.js";
import { sampleProject } from "../../support/sample-project.js";

const BROKEN = {
  "definitions/a.yaml": "name: a\ndescription: A tool.\nexecution:\n  url: ${API}\n  header: {}\n",
  "definitions/b, c.yaml": "name: b\ndescription: A tool.\nexecution:\n  url: ${API}/{{id}}\n",
};

test("check writes nothing", async () => {
  const { directory, hermes } = sampleProject();
  expect(await hermes(["check"])).toEqual({ status: 0, stdout: "", stderr: "Checked 2 tools: no problems.\n" });
  expect(existsSync(join(directory, "generated"))).toBe(false);
});

test("a warning fails the check only with --strict", async () => {
  const { hermes } = sampleProject({ "definitions/a.yaml": "name: a\ndescription: A.\nexecution:\n  url: ${API}\n" });
  expect(await hermes(["check"])).toMatchObject({ status: 0, stderr: expect.stringContaining("tool_in_no_toolset") });
  expect((await hermes(["check", "--strict"])).status).toBe(1);
});

describe.each(["check", "build"])("%s reports every file", (command) => {
  test("as text on stderr, without colour in a pipe", async () => {
    const { status, stdout, stderr } = await sampleProject(BROKEN).hermes([command]);
    expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
    expect(stderr.match(/--> .*/g)).toEqual(["--> definitions/a.yaml:5:3", "--> definitions/b, c.yaml:4:17"]);
    expect(stderr).not.toContain("\x1b");
  });

  test("as JSON on stdout, with paths relative to the project", async () => {
    const { status, stdout } = await cli([command, "--format", "json", "-C", sampleProject(BROKEN).directory]);
    expect(status).toBe(1);
    expect(JSON.parse(stdout).diagnostics).toEqual([
      {
        severity: "error",
        code: "unknown_key",
        message: 'Unknown key "header" in execution.',
        hint: 'Did you mean "headers"?',
        file: "definitions/a.yaml",
        line: 5,
        column: 3,
      },
      expect.objectContaining({ file: "definitions/b, c.yaml" }),
    ]);
  });

  test("as GitHub annotations on stdout", async () => {
    const { status, stdout } = await sampleProject(BROKEN).hermes([command, "--format", "github"]);
    expect(status).toBe(1);
    expect(stdout.trimEnd().split("\n")).toEqual([
      '::error file=definitions/a.yaml,line=5,col=3,title=unknown_key::Unknown key "header" in execution.%0ADid you mean "headers"?',
      expect.stringMatching(/^::error file=definitions\/b%2C c.yaml,line=4,/),
    ]);
  });
});
