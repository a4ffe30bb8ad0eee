// The stock git tools, against real Git.
import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { gitIn, hasBubblewrap, inRepository, stockTools } from "../../../support/local.js";
import { dataOf, expectError } from "../../../support/runtime.js";

describe.skipIf(!hasBubblewrap)("git_status", () => {
  test("tells staged from unstaged, and gives each path as it is", async () => {
    const odd = ['a "b".txt', "é😀.txt", "line\nbreak", "x -> y", "R  z", "tab\t\\"];
    const files = { staged: "1", unstaged: "2", both: "3", gone: "4", "old é": "a long line\n", ".env": "closed" };
    const { call, git, write, at } = await inRepository({ files });
    for (const path of ["staged", "both"]) write(path, "changed");
    git("mv", "old é", "R  new -> name");
    git("add", "staged", "both");
    for (const path of ["unstaged", "both", ".env", ...odd]) write(path, "again");
    rmSync(at("gone"));
    expect(await dataOf(call("git_status"))).toEqual({
      branch: "main",
      hidden_changes: [".env"],
      changes: [
        { status: "R", path: "R  new -> name", from: "old é", staged: "renamed" },
        { status: "MM", path: "both", staged: "modified", unstaged: "modified" },
        { status: "D", path: "gone", unstaged: "deleted" },
        { status: "M", path: "staged", staged: "modified" },
        { status: "M", path: "unstaged", unstaged: "modified" },
        ...odd.sort().map((path) => ({ status: "??", path, untracked: true })),
      ],
    });
  });

  test("names conflicts, and the branch apart from its upstream", async () => {
    const { call, git, write } = await inRepository({ files: { a: "1\n", b: "1\n" } });
    const commit = (content, ...paths) => {
      for (const path of paths) write(path, content);
      git("add", ".");
      git("commit", "-m", content);
    };
    git("checkout", "-b", "side/é.1", "--track", "main");
    git("rm", "b");
    commit("side", "a", "c");
    git("checkout", "main");
    commit("main", "a", "b", "c");
    commit("more", "a");
    git("checkout", "-");
    expect(() => git("merge", "main")).toThrow();
    expect(await dataOf(call("git_status"))).toEqual({
      ...{ branch: "side/é.1", upstream: "main", ahead: 1, behind: 2 },
      changes: [
        { status: "UU", path: "a", conflict: "both modified" },
        { status: "DU", path: "b", conflict: "deleted by us" },
        { status: "AA", path: "c", conflict: "both added" },
      ],
    });
    expect(await dataOf(call("git_diff"))).toContain("+<<<<<<< HEAD");
    git("checkout", "--force", "--detach");
    expect(await dataOf(call("git_status"))).toEqual({ branch: "HEAD (no branch)", changes: [] });
  });
});

describe.skipIf(!hasBubblewrap)("git_diff", () => {
  test("shows all that is uncommitted, or one side of it, without .env", async () => {
    const { call, git, write } = await inRepository({ files: { a: "1\n", "é b": "1\n", ".env": "closed\n" } });
    git("config", "color.ui", "always");
    for (const path of ["a", "é b", ".env"]) write(path, "2\n");
    git("add", "a");
    const real = (...args) => git("-c", "core.quotePath=false", "diff", "--no-color", ...args, "--", "a", "é b");
    for (const [args, expected] of [
      [{}, real("HEAD")],
      [{ staged: false, unstaged: false }, real("HEAD")],
      [{ staged: true, unstaged: true }, real("HEAD")],
      [{ revision: "main" }, real("HEAD")],
      [{ staged: true }, real("--staged")],
      [{ unstaged: true }, real()],
      [{ path: "é b" }, real()],
    ])
      expect(await dataOf(call("git_diff", args)), JSON.stringify(args)).toBe(
        (args.staged && !args.unstaged ? "" : "Changed, but protected and so not shown: .env\n") + expected,
      );
    await expectError(call("git_diff", { revision: "$(touch made)" }), "command_error", "$(touch made)");
  });
});

test.skipIf(!hasBubblewrap)("the git tools work from before the first commit on", async () => {
  const { call, cwd } = await stockTools({ files: { a: "one\n" } });
  const git = gitIn(cwd);
  for (const tool of ["git_status", "git_diff"]) await expectError(call(tool), "command_error", "not a git repository");
  git("init", "-b", "main");
  git("add", ".");
  expect((await dataOf(call("git_status"))).branch).toBe("main");
  expect(await dataOf(call("git_diff"))).toBe(git("diff", "--staged"));
  git("commit", "-m", "First\tof all");
  expect(await dataOf(call("git_log"))).toMatchObject([{ author: "U", subject: "First\tof all" }]);
});
