// Real Git under real bubblewrap, in repositories that track what the policy protects.
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { gitIn, hasBubblewrap, inRepository, stockTools } from "../../../support/local.js";
import { dataOf, expectError } from "../../../support/runtime.js";

const FILES = {
  "a.txt": "one\n",
  ".env.example": "A=\n",
  ".envrc": "use it\n",
  "api/.env.example": "B=\n",
  "api/.envs/local": "C=\n",
  ".environments/é 'a'.md": "d\n",
};

async function writable(files, filesystem) {
  const policy = { filesystem: { allowed_paths: [".", ".git"], ...filesystem } };
  const tools = await inRepository({ files: { ...FILES, ...files }, policy });
  tools.git("config", "user.name", "U");
  tools.git("config", "user.email", "u@a.test");
  const run = async (...commands) => {
    let result;
    for (const command of commands) {
      result = await dataOf(tools.shell(command));
      expect(result, command).toMatchObject({ exit_code: 0, stderr: "" });
    }
    return result.stdout;
  };
  return { ...tools, run, committed: () => tools.git("show", "--format=", "--name-status") };
}

describe.skipIf(!hasBubblewrap)("a tracked .env* that is unchanged", () => {
  const together = (...commands) => [commands.join(" && ")];
  const apart = (...commands) => commands;

  test.for([together, apart])("moves with its folder, and is added again (%#)", async (given) => {
    const { run, committed } = await writable();
    await run(...given("mv api server", "git add -A", "git commit -qm Move"));
    expect(committed()).toBe(
      "R100\tapi/.env.example\tserver/.env.example\nR100\tapi/.envs/local\tserver/.envs/local\n",
    );
    await run(...given("git rm -qr --cached .", "echo two > a.txt", "git add .", "git commit -qm Again"));
    expect(committed()).toBe("M\ta.txt\n");
  });

  test.for(["--index-version=2", "--index-version=4", "--split-index"])(
    "is left out of a commit, with %s",
    async (form) => {
      const { run, git, committed } = await writable();
      git("update-index", form);
      await run("echo two > a.txt && git commit -qam Fix");
      expect(committed()).toBe("M\ta.txt\n");
    },
  );

  test("lets Git reset, restore, stash, clean, switch and merge", async () => {
    const { run, git, write, read, at } = await writable();
    git("checkout", "-qb", "side");
    write(".env.example", "NEW=\n");
    git("commit", "-am", "Side");
    git("checkout", "-q", "main");
    write(".env", "closed");
    for (const undo of ["reset -q --hard", "checkout -- .", "restore .", "stash -qu"])
      expect(await run(`echo two > a.txt && git ${undo} && cat a.txt`)).toBe("one\n");
    await run("touch new && git clean -qfd", "git checkout -q side", "git checkout -q main", "git merge -q side");
    expect([read(".env.example"), read(".env"), existsSync(at("new"))]).toEqual(["NEW=\n", "closed", false]);
  });

  test("is read-only if it is the .env that the command line loads, by any name", async () => {
    const plain = await writable({ ".env": "URL=a\n" });
    const linked = await writable();
    symlinkSync("api/.env.example", linked.at(".env"));
    for (const { shell, read, run } of [plain, linked]) {
      const before = read(".env");
      const { stdout, stderr } = await dataOf(shell("cat .env; echo URL=b > .env; mv api b; mkdir api; echo b > .env"));
      expect([stdout, read(".env")]).toEqual([before, before]);
      expect(stderr).toContain("Read-only");
      await run("git reset -q --hard");
    }
  });

  test.for([".git", ".git/objects", "api"])("stays hidden if %s is denied", async (denied) => {
    const { shell } = await inRepository({ files: FILES, policy: { filesystem: { denied_paths: [denied] } } });
    expect((await dataOf(shell("cat api/.env.example api/.envs/local"))).stdout.trim()).toBe("");
  });

  test("is found without starting what the repository's settings name", async () => {
    const { run, git, at } = await writable({ ".gitattributes": "* filter=own\n" });
    // Either would keep the call from ending, whatever it may write.
    for (const key of ["core.fsmonitor", "filter.own.clean"]) git("config", key, `touch ${at("ran")}; sleep 300 #`);
    expect(await run("cat .env.example")).toBe("A=\n");
    expect(existsSync(at("ran"))).toBe(false);
  });
});

describe.skipIf(!hasBubblewrap)("what stays hidden", () => {
  async function withSecrets() {
    const tools = await writable({ "private/deep/key": "closed\n" }, { denied_paths: ["private"] });
    for (const path of ["api/.env.example", "api/.envs/production", ".env.new"]) tools.write(path, "KEY=closed\n");
    return tools;
  }

  test("cannot be read, and is neither blanked nor deleted by a commit", async () => {
    const { run, committed, read } = await withSecrets();
    expect(await run("grep -r closed . --exclude-dir=.git; ls api/.envs; cat api/.envs/local")).toBe("local\nC=\n");
    for (const saving of [
      "git commit -qam Fix",
      "git stash -qu && git stash pop -q && git add -A && git commit -qm Fix",
      "git rm -qr --cached . && git add . && git commit -qm Fix",
    ]) {
      await run(`echo more >> a.txt && ${saving}`);
      expect(committed(), saving).toBe("M\ta.txt\n");
    }
    expect(read("api/.env.example")).toBe("KEY=closed\n");
  });

  test.for(["mv api server && git add -A", "git add -f .env.new", "git reset --hard"])(
    "is named when it fails %s",
    async (command) => {
      const { shell, git } = await withSecrets();
      const { exit_code, stderr } = await dataOf(shell(`${command} && git commit -m Lost`));
      expect(exit_code).not.toBe(0);
      expect(stderr).toMatch(/hermes-compile: .*\.env\.(?:example|new)/);
      expect(git("log", "--format=%s")).toBe("First\n");
    },
  );

  test("is not committed as deleted or blank after an earlier call moved its folder", async () => {
    const { shell, run, git } = await withSecrets();
    await run("mv api server");
    for (const saving of ["git add -A && git commit -m Lost", "git add -N . && git commit -am Lost"])
      expect((await dataOf(shell(saving))).stderr).toContain("server/.env.example is hidden in the sandbox");
    expect(git("log", "--format=%s")).toBe("First\n");
    await run("git reset -q", "git add server/.envs");
    expect(git("show", ":server/.envs/local")).toBe("C=\n");
  });

  test.for([
    ["too many files", Object.fromEntries(Array.from({ length: 201 }, (_, n) => [`private/${n}`, "x"])), "than 200"],
    ["a filter", { "private/a": "x", ".gitattributes": "private/* filter=own\n" }, "its own filter"],
  ])("makes .git read-only if it cannot be disguised: %s", async ([, files, reason]) => {
    const { shell, git } = await writable(files, { denied_paths: ["private"] });
    expect((await dataOf(shell("echo two > a.txt; git commit -am Lost"))).stderr).toContain(reason);
    expect(git("log", "--format=%s")).toBe("First\n");
  });

  test("is named by git_status and git_diff, as is a staged change", async () => {
    const { call, git, write } = await withSecrets();
    write(".envrc", "closed\n");
    git("add", ".envrc");
    expect(await dataOf(call("git_status"))).toEqual({
      branch: "main",
      hidden_changes: [".env.new", "api/.env.example"],
      changes: [{ status: "M", path: ".envrc", staged: "modified" }],
    });
    const lines = [".env.new", ".envrc", "api/.env.example"].map(
      (p) => `Changed, but protected and so not shown: ${p}\n`,
    );
    expect(await dataOf(call("git_diff"))).toBe(lines.join(""));
  });
});

describe.skipIf(!hasBubblewrap)("the user's ignore file", () => {
  test.for([
    { "../home/.config/git/ignore": "*.swp" },
    { "../home/.gitconfig": "[core]\nexcludesFile = ~/ignored\n", "../home/ignored": "*.swp\n" },
  ])("is obeyed (%#)", async (files) => {
    const { run, committed } = await writable(files);
    await run("touch a.swp b && git add -A && git commit -qm More");
    expect(committed()).toBe("A\tb\n");
  });

  test("is not followed out of the allowed paths by a link that a command could have made", async () => {
    const { shell, at } = await inRepository({ files: { "../beside": "closed", "../home/.config/a": "" } });
    mkdirSync(at("../home/.config/git"));
    symlinkSync(at("ignore"), at("../home/.config/git/ignore"));
    symlinkSync(at("../beside"), at("ignore"));
    expect((await dataOf(shell("cat /etc/hermes-git/ignore"))).stdout).toBe("");
  });
});

test.skipIf(!hasBubblewrap)("in a linked worktree, the git tools say which folder to allow", async () => {
  const main = await inRepository({ files: FILES });
  const linked = async (policy, name) => {
    const tools = await stockTools({ policy });
    gitIn(main.cwd)("worktree", "add", "-b", name, tools.at("../linked"));
    return stockTools({ policy, cwd: tools.at("../linked") });
  };
  const { call } = await linked({}, "a");
  for (const tool of ["git_status", "git_diff", "git_log"])
    await expectError(call(tool), "command_error", `${main.at(".git")} in policy.filesystem.allowed_paths`);
  const allowed = await linked({ filesystem: { allowed_paths: [".", main.at(".git")] } }, "b");
  expect(await dataOf(allowed.call("git_status"))).toEqual({ branch: "b", changes: [] });
});
