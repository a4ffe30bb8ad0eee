import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { cli, writeProject } from "../../support/project.js";

const tool = (name, method = "GET") =>
  `name: ${name}\ndescription: A tool.\nexecution:\n  method: ${method}\n  url: \${API_URL}/x\n`;
const git = (cwd, ...args) =>
  execFileSync(
    "git",
    ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always", ...args],
    {
      cwd,
      env: { PATH: process.env.PATH },
      stdio: "pipe",
    },
  );

function commit(top) {
  git(top, "add", "-A");
  git(top, "commit", "-m", "Change");
  return top;
}

function repository(files) {
  const top = writeProject(files);
  git(top, "init", "-b", "main");
  return top;
}

const diff = (cwd, args = [], env = {}) =>
  cli(["diff", ...args], { cwd, env: { GIT_CEILING_DIRECTORIES: dirname(cwd), ...env } });

describe.concurrent("diff", () => {
  test("reads a project in a subfolder through links and a submodule, and leaves the index alone", async () => {
    const top = repository({
      "my äpp/definitions/größe.yaml": tool("a"),
      "my äpp/definitions/.a.yaml": "[",
      "shared/b.yaml": tool("b"),
      "c.txt": tool("c"),
    });
    const definitions = join(top, "my äpp/definitions");
    symlinkSync("../../shared", join(definitions, "shared"));
    symlinkSync(join(top, "c.txt"), join(definitions, "c.yaml"));
    symlinkSync(".", join(definitions, "circle"));
    git(top, "submodule", "add", commit(repository({ "d.yaml": tool("d") })), "my äpp/definitions/vendor");
    commit(top);
    writeFileSync(join(top, "shared/b.yaml"), tool("b", "POST"));
    const index = readFileSync(join(top, ".git/index"));
    // As in a hook.
    const { status, stdout, stderr } = await diff(
      top,
      ["-C", "my äpp", "--format", "json", "--fail-on", "breaking,authority"],
      { GIT_DIR: ".git" },
    );
    expect([status, stderr]).toEqual([1, ""]);
    const { changes } = JSON.parse(stdout);
    expect(changes[0]).toEqual({
      group: "authority",
      message: 'Tool "b" was a read, and now writes.',
      tool: "b",
      file: "definitions/shared/b.yaml",
      line: 4,
    });
    expect(new Set(changes.map((change) => change.tool))).toEqual(new Set(["b"]));
    expect(readFileSync(join(top, ".git/index")).equals(index)).toBe(true);
  });

  test("follows a project that moved, and annotates from the top of the repository", async () => {
    const top = commit(repository({ "old/definitions/a.yaml": tool("a"), "old/definitions/b.yaml": tool("b") }));
    git(top, "mv", "old", "new");
    writeFileSync(join(top, "new/definitions/a.yaml"), tool("a", "POST"));
    const { stdout, stderr } = await diff(join(top, "new"), ["--format", "github"], {
      GIT_CEILING_DIRECTORIES: dirname(top),
    });
    expect(stderr).toBe("");
    expect(stdout).toContain('::warning file=new/definitions/a.yaml,line=4,title=authority::Tool "a" was a read');
    expect(stdout).not.toContain('"b"');
  });

  test("takes a revision that starts with a dash, and passes if no named group has a change", async () => {
    const top = commit(repository({ "definitions/a.yaml": tool("a") }));
    git(top, "update-ref", "refs/heads/--all", "HEAD");
    writeFileSync(join(top, "definitions/a.yaml"), tool("a", "POST"));
    commit(top);
    const { status, stdout } = await diff(top, ["--fail-on", "breaking", "--", "--all"]);
    expect(status).toBe(0);
    expect(stdout).toContain('Authority\n  Tool "a" was a read, and now writes.\n    at definitions/a.yaml:4\n');
  });

  test.each([
    ["The repository has no commit yet", (top) => top],
    ["The project did not exist at HEAD", (top) => git(top, "commit", "--allow-empty", "-m", "Start") && top],
  ])("%s, so everything is new", async (note, prepare) => {
    const { status, stdout, stderr } = await diff(prepare(repository({ "definitions/a.yaml": tool("a") })), [
      "--format",
      "markdown",
    ]);
    expect([status, stderr]).toEqual([0, `${note}, so everything is new.\n`]);
    expect(stdout).toContain("- Tool `a` is new, and only reads. (`definitions/a.yaml:1`)");
  });

  const good = { "definitions/a.yaml": tool("a") };
  const rewritten = (first, second) => {
    const top = commit(repository({ "definitions/a.yaml": first }));
    writeFileSync(join(top, "definitions/a.yaml"), second);
    return top;
  };
  const shallow = () => {
    const clone = writeProject();
    git(clone, "clone", "--depth=1", `file://${commit(rewritten(tool("b"), tool("a")))}`, ".");
    return clone;
  };

  test.each([
    [/not in a Git repository.*git init/, () => diff(writeProject(good))],
    [/no "git" on PATH/, () => diff(writeProject(good), [], { PATH: writeProject() })],
    [/no revision "HEAD~1".*shallow/, () => diff(shallow(), ["HEAD~1"])],
    [/HEAD:definitions\/a.yaml:1.*does not compile at HEAD/s, () => diff(rewritten("name: a", tool("a")))],
    [/^error\[no_definitions/, () => diff(commit(repository(good)), ["-C", "definitions"])],
    [/does not compile as it is now/, () => diff(rewritten(tool("a"), "name: a"))],
    [/Did you mean "authority"/, () => diff(writeProject(good), ["--fail-on", "authorty"])],
  ])("fails with status 2 and %s", async (message, start) => {
    expect(await start()).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
  });
});
