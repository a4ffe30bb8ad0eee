// What people run in a repository, under real bubblewrap.
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { commandTool, hasBubblewrap, inRepository, isLinux, ownTools, stockTools } from "../../../support/local.js";
import { dataOf, expectError } from "../../../support/runtime.js";

const printing = (stdout) => ({ exit_code: 0, stdout, stderr: "" });

describe.skipIf(!hasBubblewrap)("in the sandbox", () => {
  const files = { "a.txt": "one\n", ".env.example": "KEY=closed\n", "a [b]/.envrc": "closed\n", "key.pem": "closed" };

  test("files that are hidden do not fail grep, find, tar or cp", async () => {
    const { shell } = await stockTools({ files });
    const copies = "tar cf /tmp/a.tar . && cp -r . /tmp/copy && find . ! -type f ! -type d";
    expect(await dataOf(shell(`${copies} && grep -rE 'one|KEY' . /tmp/copy`))).toEqual(
      printing("./a.txt:one\n/tmp/copy/a.txt:one\n"),
    );
  });

  test("Git sees no change in tracked files that are hidden, and they stay hidden", async () => {
    const policy = { filesystem: { denied_paths: ["key.pem"] } };
    const { shell, git, write, at } = await inRepository({ files, policy });
    chmodSync(at("a [b]/.envrc"), 0o755);
    git("commit", "-am", "Second");
    write("a.txt", "two\n");
    write(".env", "closed");
    const commands = ["status --short", "diff", "diff HEAD --stat", "log --oneline", "stash list"];
    expect(await dataOf(shell(commands.map((command) => `git ${command}`).join(" && ")))).toEqual(
      printing(commands.map((command) => git(...command.split(" "))).join("")),
    );
    expect((await dataOf(shell("cat .env key.pem"))).stdout.trim()).toBe("");
  });

  test("where .git may be written, stash and commit leave hidden files as they are", async () => {
    const policy = { filesystem: { allowed_paths: [".", ".git"] } };
    const { shell, git, write, read } = await inRepository({ files, policy });
    write("a.txt", "two\n");
    write(".env", "closed");
    const saving = "git stash -q && cat a.txt && git stash pop -q && git add -A && git commit -qm Second";
    git("config", "user.name", "U");
    git("config", "user.email", "u@a.test");
    expect(await dataOf(shell(saving))).toEqual(printing("one\n"));
    expect(git("show", "--format=", "--name-only")).toBe("a.txt\n");
    expect([git("status", "--short"), read(".env.example")]).toEqual(["?? .env\n", files[".env.example"]]);
  });

  test("a server is found as localhost, and the user and the host have names", async () => {
    const code = `
      const server = require("node:http").createServer((_, reply) => reply.end("served")).listen(0, "localhost");
      await require("node:events").once(server, "listening");
      console.log(await (await fetch("http://localhost:" + server.address().port)).text());
      console.log((await require("node:dns/promises").lookup(require("node:os").hostname())).address);
      console.log(require("node:child_process").execSync("whoami").toString());
      process.exit();`;
    expect(await dataOf((await stockTools()).script("javascript", code))).toEqual(
      printing(`served\n127.0.0.1\n${execFileSync("whoami")}\n`),
    );
  });

  test("memory that is only reserved, such as the stacks of threads, is not counted", async () => {
    const code = `import mmap, multiprocessing, threading
done = threading.Event()
threads = [threading.Thread(target=done.wait, daemon=True) for _ in range(150)]
with multiprocessing.Pool(2) as pool: print(pool.map(abs, [-1, -2]))
reserved = mmap.mmap(-1, 600 << 20, flags=mmap.MAP_PRIVATE)
for thread in threads: thread.start()
print(sum(thread.is_alive() for thread in threads))`;
    expect(await dataOf((await stockTools()).script("python", code))).toEqual(printing("[1, 2]\n150\n"));
  });
});

test
  .skipIf(!isLinux)
  .for([
    ["no sandbox", {}],
    ["subprocess", { sandbox: true, sandbox_type: "subprocess" }],
    ...(hasBubblewrap ? [["bubblewrap", { sandbox: true }]] : []),
  ])("the standard streams can be opened by name, with %s", async ([, policy]) => {
  const argv = ["sh", "-c", "sleep 0.1; echo 1; cat /dev/stdin > /dev/stdout; echo 2 > /dev/stderr; echo 3 >&2"];
  const long = "x".repeat(200_000);
  const tools = [undefined, "short", long].map((stdin, index) => commandTool({ argv, stdin }, { name: `t${index}` }));
  const { call } = await ownTools(tools, { policy });
  for (const [index, input] of ["", "short", long].entries())
    expect(await dataOf(call(`t${index}`))).toEqual({ exit_code: 0, stdout: `1\n${input}`, stderr: "2\n3\n" });
});

describe.skipIf(!hasBubblewrap)("a bubblewrap that lacks options", () => {
  /** The real one behind a script that refuses them, as an older one does. */
  async function lacking(options, version, policy) {
    const real = execFileSync("sh", ["-c", "command -v bwrap"]).toString().trim();
    const script = `#!/bin/sh
for word; do case $word in
  --) break;;
  --version) echo bubblewrap ${version}; exit;;
  ${options}) echo "bwrap: Unknown option $word" >&2; exit 1;;
esac; done
exec ${real} "$@"`;
    const env = { PATH: "" };
    const argv = ["sh", "-c", "--", "{{command}}"];
    const tool = commandTool({ argv, sandbox: true }, { parameters: { command: { type: "string" } } });
    const { call, at } = await ownTools(tool, { files: { "../bin/bwrap": script, ".env": "closed" }, env, policy });
    chmodSync(at("../bin/bwrap"), 0o755);
    env.PATH = `${at("../bin")}:${process.env.PATH}`;
    return (command) => call("t", { command });
  }

  test("works without --size and --perms, and /tmp still has its limit", async () => {
    const shell = await lacking("--size|--perms", "0.4.1", { code_execution: { max_memory: "32MB" } });
    const filling = (folder, megabytes) => `head -c ${megabytes}M /dev/zero > ${folder}/a`;
    expect(await dataOf(shell(`${filling("/tmp", 7)}; sleep 0.2; cat .env; echo ran`))).toEqual(printing("ran\n"));
    for (const folder of ["/tmp", "/dev/shm"])
      await expectError(shell(`${filling(folder, 9)}; sleep 300`), "command_error", `max_memory in ${folder}`);
  });

  test("is named by its version if it cannot work", async () => {
    const shell = await lacking("--size|--perms|--as-pid-1", "0.1.7");
    await expectError(shell("true"), "unavailable", "bubblewrap 0.1.7 is too old", "--as-pid-1");
  });
});
