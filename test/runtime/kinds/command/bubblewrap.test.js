// Under real bubblewrap. Each limit has a control: the same script gets through when the policy lets it.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  commandTool,
  hasBubblewrap,
  ownTools,
  SECRET,
  sleeper,
  stockTools,
  text,
  timedOut,
} from "../../../support/local.js";
import { dataOf, expectError, offeredBy, schemaIn } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";

const UNCONFINED = { sandbox_type: "none" };
const stdoutOf = async (pending) => (await dataOf(pending)).stdout;

describe.skipIf(!hasBubblewrap)("a sandboxed script", () => {
  describe("cannot read", () => {
    const files = { "a.txt": "open\n", ".env": "closed", "app/deep/.env.local": "closed", "private/a": "closed" };
    Object.assign(files, { "app/key.pem": "closed", "../beside": "closed", "../home/a": "closed" });
    const filesystem = { denied_paths: ["private", "app/key.pem"] };

    test.for([
      "cat .env",
      "cat app/deep/.env.local",
      "cat private/a",
      "cat app/key.pem",
      "cat ../beside",
      "cat ../home/a",
      "ln -s ../beside link; cat link",
      "ln .env copy; cat copy",
      "mv .env moved; cat moved",
      "mv app moved; cat moved/key.pem",
    ])("by %s", async (attempt) => {
      const { shell, read } = await stockTools({ files, policy: { filesystem } });
      expect(await stdoutOf(shell(`cat a.txt; ${attempt}`))).toBe("open\n");
      expect([read(".env"), read("app/key.pem")]).toEqual(["closed", "closed"]);
      const control = await stockTools({ files, policy: UNCONFINED });
      expect(await stdoutOf(control.shell(`cat a.txt; ${attempt}`))).toBe("open\nclosed");
    });

    test.for([
      ["that is not UTF-8", "mv app $'\\xff'", "mv $'\\xff' app"],
      ["that is too long", "n=$(printf %0250d 0); for _ in {1..20}; do mkdir up; mv app up/$n; mv up app; done"],
    ])("a .env that it has put under a name %s", async ([, hiding, back]) => {
      const { shell, cwd } = await stockTools({ files });
      onTestFinished(() => void execFileSync("bash", ["-c", back ?? "rm -rf app"], { cwd }));
      expect((await dataOf(shell(hiding))).exit_code).toBe(0);
      await expectError(shell("grep -r closed ."), "blocked", "too long or not UTF-8");
    });

    // Root is not kept out by a folder's mode.
    test.skipIf(process.getuid?.() === 0).for(["000", "444"])("a .env in a folder that it set to %s", async (mode) => {
      const { shell, at } = await stockTools({ files });
      onTestFinished(() => chmodSync(at("app"), 0o755));
      expect((await dataOf(shell(`chmod ${mode} app`))).exit_code).toBe(0);
      expect(await stdoutOf(shell("cat a.txt; chmod 755 app; cat app/deep/.env.local"))).toBe("open\n");
    });

    test("but sees what allowed_paths names, by the same names", async () => {
      const policy = { filesystem: { allowed_paths: [".", ".env", "~"] } };
      const { shell } = await stockTools({ files, policy });
      expect(await stdoutOf(shell("cat .env ~/a app/deep/.env.local"))).toBe("closedclosed");
    });

    test("the working directory if that is not allowed", async () => {
      const { shell, at } = await stockTools({ files, policy: { filesystem: { allowed_paths: ["../home"] } } });
      expect(await stdoutOf(shell("pwd; cat ../work/a.txt"))).toBe(`${at("../home")}\n`);
    });
  });

  describe("cannot write", () => {
    const guarded = ["../beside", "definitions/t.yaml", "toolsets.yaml", "generated/a.ts", ".git/config", ".env"];
    const files = Object.fromEntries(guarded.map((path) => [path, "old"]));

    test.for([...guarded, "../new", "definitions/new.yaml"])("%s", async (path) => {
      const attempt = `printf new > made; printf new > ${path}`;
      const { shell, at, read } = await stockTools({ files });
      expect((await dataOf(shell(attempt))).exit_code).toBe(1);
      expect([read("made"), existsSync(at(path)) ? read(path) : undefined]).toEqual(["new", files[path]]);
      const control = await stockTools({ files, policy: UNCONFINED });
      await control.shell(attempt);
      expect(control.read(path)).toBe("new");
    });

    test("nor move or remove those", async () => {
      const { shell, read } = await stockTools({ files: { ...files, "a.txt": "" } });
      await dataOf(shell("mv definitions d; mv toolsets.yaml t; rm -rf ./* .git .env ../beside"));
      expect(guarded.map(read)).toEqual(guarded.map(() => "old"));
      expect(() => read("a.txt")).toThrow();
    });

    test.for(["toolsets.yaml", ".env", "generated", "app/denied"])("%s where there is none yet", async (path) => {
      const policy = { filesystem: { denied_paths: ["app/denied"] } };
      const { shell, at, read } = await stockTools({ policy });
      const { message } = await expectError(shell(`mkdir app; printf new > ${path}`), "blocked", path);
      expect(existsSync(at(path))).toBe(false);
      expect(read(`${path}${/\.refused-\w+/.exec(message)}`)).toBe("new");
      await dataOf(shell("mkdir -p app/other; printf new > toolsets.txt"));
    });

    test("and is ended for making one", async () => {
      const { shell } = await stockTools({ policy: { code_execution: { max_time: "1h" } } });
      await expectError(shell(`touch toolsets.yaml; ${sleeper().sleep}`), "blocked");
    });

    test("a link that would move an allowed path or the definitions", async () => {
      const policy = { filesystem: { allowed_paths: [".", "later"] } };
      const { shell, call, at } = await stockTools({ files: { "../beside": "", "tools/t.yaml": "" }, policy });
      symlinkSync("tools", at("definitions"));
      await expectError(shell("ln -s .. later"), "blocked", "later");
      await expectError(call("read_file", { path: "../beside" }), "blocked");
      await expectError(shell("ln -sfn other definitions"), "blocked", "definitions");
      expect(readlinkSync(at("definitions"))).toBe("tools");
      await dataOf(shell("mkdir later; ln -s .. other"));
    });

    test("a file past max_file_size, or anything lasting in /tmp", async () => {
      const { shell, read } = await stockTools({ policy: { filesystem: { max_file_size: 1000 } } });
      expect(await stdoutOf(shell("yes > big; echo kept > /tmp/a; cat /tmp/a"))).toBe("kept\n");
      expect(read("big")).toHaveLength(1000);
      expect((await dataOf(shell("cat /tmp/a"))).exit_code).toBe(1);
    });
  });

  test("cannot reach the test's server, unless network_access says so", async () => {
    const api = await startServer({ json: "reached" });
    const code = `console.log(await fetch("${api.url}").then((reply) => reply.json(), (error) => error.cause.code))`;
    expect(await stdoutOf((await stockTools()).script("javascript", code))).toBe("ECONNREFUSED\n");
    expect(api.connections).toBe(0);
    const control = await stockTools({ policy: { code_execution: { network_access: true } } });
    expect(await stdoutOf(control.script("javascript", code))).toBe("reached\n");
  });

  test("cannot see a secret, in its environment or in another process's", async () => {
    // Only the processes of the test's own command are looked at, and the value is reversed to get past redaction.
    const code = 'for p in $$ $PPID; do tr "\\0" "\\n" < /proc/$p/environ; done | rev';
    const [env, reversed] = [{ API_TOKEN: SECRET }, [...SECRET].reverse().join("")];
    const { script, shell } = await stockTools({ env });
    const seen = await stdoutOf(script("bash", code));
    expect(seen).toContain("=HTAP");
    expect(seen).not.toContain(reversed);
    expect(await stdoutOf(shell("echo /proc/[0-9]*"))).toBe("/proc/1 /proc/2\n");
    const given = commandTool({ argv: ["bash", "-c", code], env: { T: "${API_TOKEN}" } });
    expect(await stdoutOf((await ownTools(given, { env, policy: { sandbox: true } })).call("t"))).toContain(reversed);
  });

  test("cannot outlive max_time, whatever timeout its tool states", async () => {
    const { sleep, count, reaches } = sleeper();
    const argv = ["sh", "-c", `(setsid ${sleep} >/dev/null 2>&1 &); ${sleep}`];
    const policy = { code_execution: { max_time: "10m" } };
    const { call, registry } = await ownTools(commandTool({ argv, sandbox: true, timeout: "9h" }), { policy });
    await registry.definitions();
    const pending = timedOut(
      () => call("t"),
      () => reaches(2),
    );
    await expectError(pending, "timeout", "600 s (policy.code_execution.max_time)");
    expect(count()).toBe(0);
  });

  describe("cannot exceed max_memory", () => {
    const within = (max_memory) => stockTools({ policy: { code_execution: { max_memory, max_time: "2m" } } });
    const held = (pending) => pending.then(({ data }) => data?.stdout === "held\n");

    test.for([
      ["python", 'x = b"x" * (400 << 20); print("held")'],
      ["javascript", 'Buffer.alloc(400 << 20, 1); console.log("held")'],
    ])("in %s", async ([language, code]) => {
      expect(await held((await within("256MB")).script(language, code))).toBe(false);
      expect(await held((await within("1GB")).script(language, code))).toBe(true);
    });

    test.for([
      ["in several processes", 'os.fork(); os.fork(); x = b"x" * (60 << 20)'],
      ["in shared memory", 'x = mmap.mmap(-1, 240 << 20)\nfor _ in range(240): x.write(b"x" * (1 << 20))'],
    ])("%s", async ([, taking]) => {
      const code = (seconds) => `import mmap, os, time\n${taking}\ntime.sleep(${seconds})`;
      await expectError((await within("128MB")).script("python", code(300)), "command_error", "max_memory (128 MB)");
      expect((await dataOf((await within("1GB")).script("python", code(0.5)))).exit_code).toBe(0);
    });
  });

  test("cannot keep more than 256 processes", async () => {
    const { shell } = await stockTools();
    const { sleep, count } = sleeper();
    await expectError(shell(`for n in {1..300}; do ${sleep} & done; wait`), "command_error", "256 processes");
    expect(count()).toBe(0);
    await dataOf(shell(`for n in {1..20}; do ${sleep} & done; sleep 0.2`));
  });

  test("has no capability, even if the host runs as root", async () => {
    expect(await stdoutOf((await stockTools()).shell("grep CapEff /proc/self/status"))).toMatch(/\t0+\n/);
  });
});

describe.skipIf(!hasBubblewrap)("in bubblewrap", () => {
  test("a definition's variables reach its program exactly, and act on nothing before it", async () => {
    // The loader complains once in each program that it starts with this.
    const env = { LD_PRELOAD: "/no-such-library.so", SAID: "{{said}}" };
    const tool = commandTool(
      { argv: ["printenv", "SAID", "HERMES_ENV_0"], env, sandbox: true },
      { parameters: { said: text } },
    );
    const said = "a'b\"$(c) `d`\n*";
    const { stdout, stderr } = await dataOf((await ownTools(tool)).call("t", { said }));
    expect(stdout).toBe(`${said}\n`);
    expect(stderr.match(/no-such-library/g)).toHaveLength(1);
  });

  test("policy.sandbox puts every command inside", async () => {
    const run = async (policy) =>
      (await ownTools(commandTool({ argv: ["cat", ".env"] }), { files: { ".env": "closed" }, policy })).call("t");
    expect([await stdoutOf(run({ sandbox: true })), await stdoutOf(run({}))]).toEqual(["", "closed"]);
  });

  test("a bwrap in a folder that scripts can write to is not used", async () => {
    const files = { "bin/bwrap": "#!/bin/sh\necho planted\n" };
    const env = { PATH: "" };
    const { call, at } = await ownTools(commandTool({ argv: ["echo", "real"], sandbox: true }), { files, env });
    execFileSync("chmod", ["+x", at("bin/bwrap")]);
    env.PATH = `${at("bin")}:${process.env.PATH}`;
    expect(await stdoutOf(call("t"))).toBe("real\n");
  });

  test("terminal runs words, shell syntax and a program with args, and names a missing one", async () => {
    const { call, shell, at } = await stockTools({ files: { "src/a b": "x" } });
    expect(await stdoutOf(shell("ls -1 src"))).toBe("a b\n");
    expect(await stdoutOf(shell("cd src && cat 'a b' | tr x y"))).toBe("y");
    expect(await stdoutOf(call("terminal", { command: "echo", args: ["-n", "$HOME; *"] }))).toBe("$HOME; *");
    expect(await stdoutOf(call("terminal", { command: "pwd", cwd: "src" }))).toBe(`${at("src")}\n`);
    await expectError(call("terminal", { command: "pwd", cwd: ".." }), "blocked");
    await expectError(shell("no-such-program a"), "command_error", "no-such-program could not be started");
    await expectError(shell(" "), "invalid_arguments");
    expect((await dataOf(shell("yes"))).truncated).toBe(true);
  });

  test("terminal splits words as Bash does", async () => {
    const { shell, call } = await stockTools({ files: { "a.txt": "" } });
    const plain = ["a  'b  c'", `"it's" '"' ""`, "a'b'\"c\"d", "'$HOME' '\\' '$1'", "é😀 a~1 b^ x=y", "'a\nb'"];
    const special = ['"$HOME"', '"a\\"b"', "~ x=~", "*.txt", "a\\ b", "{a,b}", "a #b", "a\tb", "'open"];
    for (const words of [...plain, ...special]) {
      const command = `printf '[%s]' ${words}`;
      const byBash = await dataOf(call("terminal", { command: "bash", args: ["-c", "--", command] }));
      expect(await dataOf(shell(command)), words).toEqual(byBash);
    }
  });

  test("with allowed_commands, terminal has no shell", async () => {
    const toolsets = { ops: { includes: ["terminal"], config: { "terminal.allowed_commands": ["echo"] } } };
    const { shell, at } = await stockTools({ project: { "toolsets.yaml": { toolsets } }, enabledToolsets: ["ops"] });
    expect(await stdoutOf(shell("echo a 'b;  c'"))).toBe("a b;  c\n");
    for (const command of [
      "touch x",
      "echo a; touch x",
      "echo $(touch x)",
      "echo a\ntouch x",
      "echo a > x",
      "A=1 echo",
    ])
      await expectError(shell(command), "blocked", "allowed_commands");
    expect(readdirSync(at("."))).toEqual([".keep"]);
  });

  test("packages are looked for inside, and named in the description", async () => {
    const files = { "node_modules/inside/index.js": "", "../node_modules/beside/index.js": "" };
    const needing = (packages, policy) => {
      const toolsets = { data: { includes: ["code_execution"], config: { "execute_code.packages": packages } } };
      return stockTools({ files, policy, project: { "toolsets.yaml": { toolsets } }, enabledToolsets: ["data"] });
    };
    const { registry } = await needing(["json", "inside", "sed"]);
    expect((await schemaIn(registry, "execute_code")).description).toContain("Installed packages: json, inside, sed.");
    expect((await (await needing(["json", "beside"])).registry.explain("execute_code")).reasons).toMatchObject([
      { code: "missing_package", message: expect.stringContaining(": beside is not installed") },
    ]);
    expect(await offeredBy((await needing(["json", "beside"], UNCONFINED)).registry)).toEqual(["execute_code"]);
  });
});
