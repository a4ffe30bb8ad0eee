// No Docker engine is used: `docker` here is a program that the test writes, which logs how it was called.
import { chmodSync, existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { commandTool, isLinux, ownTools, SECRET, stockTools, until } from "../../../support/local.js";
import { dataOf, expectError, offeredBy, schemaIn } from "../../../support/runtime.js";

const STAND_IN = `#!${process.execPath}
const fs = require("node:fs");
const args = process.argv.slice(2);
fs.appendFileSync(__dirname + "/log", JSON.stringify({ args, env: process.env }) + "\\n");
if (fs.existsSync(__dirname + "/down")) { console.error("docker: no engine answers"); process.exit(125); }
if (args.at(-1) === "hang") setInterval(() => {}, 1000);
else if (args[0] === "run") process.stdin.pipe(process.stdout);
`;

describe.skipIf(!isLinux)("docker", () => {
  async function withDocker(open, policy, more = {}) {
    const env = { PATH: "unset", API_TOKEN: SECRET, DOCKER_CONTEXT: "chosen" };
    const files = { "../bin/docker": STAND_IN, ...more };
    const tools = await open({ files, env, policy: { sandbox_type: "docker", sandbox_image: "image:1", ...policy } });
    chmodSync(tools.at("../bin/docker"), 0o755);
    // The stand-in's folder is the whole of PATH, so that a real client cannot be found.
    env.PATH = tools.at("../bin");
    const log = () => (existsSync(tools.at("../bin/log")) ? tools.read("../bin/log").trim().split("\n") : []);
    return { ...tools, calls: () => log().map((line) => JSON.parse(line)) };
  }
  const own = (execution) => (options) => ownTools(commandTool(execution), options);

  test("is told the limits, the paths and the command", async () => {
    const policy = {
      filesystem: { denied_paths: ['a,"b'], max_file_size: 99 },
      code_execution: { max_memory: "64MB" },
    };
    const files = { ".env": "", "definitions/a": "", 'a,"b/c': "" };
    const open = own({ argv: ["python3", "a b"], stdin: "input", sandbox: true });
    const { call, calls, cwd } = await withDocker(open, policy, files);
    expect((await dataOf(call("t"))).stdout).toBe("input");
    const { args } = calls().at(-1);
    const options = args.slice(0, args.indexOf("image:1"));
    expect(options.filter((_, index) => options[index - 1] === "--mount").sort()).toEqual([
      `type=bind,"source=${cwd}","target=${cwd}"`,
      `type=bind,"source=${cwd}/definitions","target=${cwd}/definitions",readonly`,
      `type=bind,source=/dev/null,"target=${cwd}/.env",readonly`,
      `type=tmpfs,"target=${cwd}/.hermes-compile",readonly`,
      `type=tmpfs,"target=${cwd}/a,""b",readonly`,
    ]);
    expect(options).toEqual(
      expect.arrayContaining([
        ...["run", "--rm", "--pull=never", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges"],
        ...["--network=none", "--memory=67108864", "--memory-swap=67108864", "--pids-limit=256", "--ulimit=fsize=99"],
        ...[`--workdir=${cwd}`, `--user=${process.getuid()}:${process.getgid()}`],
      ]),
    );
    expect(args.slice(-2)).toEqual(["python3", "a b"]);
  });

  test("has a network only by network_access", async () => {
    const open = own({ argv: ["true"], sandbox: true });
    const { call, calls } = await withDocker(open, { code_execution: { network_access: true } });
    await dataOf(call("t"));
    expect(calls().at(-1).args.join(" ")).not.toContain("--network");
  });

  test("gets a definition's variables under other names, and not on its command line", async () => {
    const open = own({ argv: ["true"], env: { DOCKER_CONTEXT: "other", LD_PRELOAD: "a.so", T: "${API_TOKEN}" } });
    const { call, calls } = await withDocker(open, { sandbox: true });
    await dataOf(call("t"));
    const { args, env } = calls().at(-1);
    expect(env).toMatchObject({ DOCKER_CONTEXT: "chosen", HERMES_ENV_1: "a.so", HERMES_ENV_2: SECRET });
    expect(Object.keys(env).filter((name) => /^(?:LD_PRELOAD|T|API_TOKEN)$/.test(name))).toEqual([]);
    expect(args).toContain("--env=HERMES_ENV_2");
    expect(args.join(" ")).not.toContain(SECRET);
  });

  test("is given blank proxies, which its client would otherwise fill from its own settings", async () => {
    const { call, calls } = await withDocker(own({ argv: ["true"], sandbox: true }));
    await dataOf(call("t"));
    for (const name of ["HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY"])
      expect(calls().at(-1).args).toEqual(expect.arrayContaining([`--env=${name}=`, `--env=${name.toLowerCase()}=`]));
  });

  test("has its container removed before a stop is reported", async () => {
    const { call, calls } = await withDocker(own({ argv: ["hang"], sandbox: true }));
    const stop = new AbortController();
    const pending = call("t", {}, { signal: stop.signal });
    const { args } = await until(() => calls().find((logged) => logged.args.includes("hang")));
    stop.abort();
    await expectError(pending, "cancelled");
    expect(calls().at(-1).args).toEqual(["rm", "--force", args.find((arg) => arg.startsWith("--name=")).slice(7)]);
  });

  test("makes its tools unavailable with no image or no engine", async () => {
    const open = own({ argv: ["true"], sandbox: true });
    await expectError((await withDocker(open, { sandbox_image: undefined })).call("t"), "unavailable", "sandbox_image");
    const down = await withDocker(open, {}, { "../bin/down": "" });
    await expectError(down.call("t"), "unavailable", "no engine answers", "Start Docker");
  });

  test("gives a script no tools, and names none", async () => {
    const tools = [
      commandTool({ argv: ["sh"], sandbox: true, tools: ["other"] }),
      commandTool({ argv: ["true"] }, { name: "other" }),
    ];
    const { registry } = await withDocker((options) => ownTools(tools, options));
    expect((await schemaIn(registry)).description).toBe("A tool.");
  });
});

describe.skipIf(!isLinux)("a sandbox with no isolation", () => {
  const STATED = {
    "code_execution.network_access": { code_execution: { network_access: false } },
    "filesystem.allowed_paths": { filesystem: { allowed_paths: ["."] } },
    "filesystem.denied_paths": { filesystem: { denied_paths: ["private"] } },
    "code_execution.max_memory": { code_execution: { max_memory: "1GB" } },
  };
  const settings = Object.keys(STATED);

  test.for([
    ...settings.map((setting) => ["none", setting]),
    ...settings.slice(0, 3).map((setting) => ["subprocess", setting]),
  ])("%s is unavailable when the policy states %s", async ([sandbox_type, setting]) => {
    const { shell, registry, at } = await stockTools({ policy: { sandbox_type, ...STATED[setting] } });
    await expectError(shell("touch made"), "unavailable", `cannot enforce policy.${setting}`, "bubblewrap or docker");
    expect(existsSync(at("made"))).toBe(false);
    expect(await offeredBy(registry)).toEqual([
      "list_files",
      "patch",
      "read_file",
      "search_files",
      "web_extract",
      "write_file",
    ]);
  });

  test.for(["subprocess", "none"])("%s runs scripts that call tools, in a clean environment", async (sandbox_type) => {
    const policy = { sandbox_type, code_execution: { network_access: true } };
    const { script } = await stockTools({ policy, files: { "a.txt": "read" }, env: { OTHER: "x" } });
    const code = "console.log(read_file({ path: 'a.txt' }).content, process.env.OTHER)";
    expect((await dataOf(script("javascript", code))).stdout).toBe("read undefined\n");
  });

  test("subprocess limits memory, and none does not", async () => {
    const holds = async (policy) =>
      (await (await stockTools({ policy })).script("javascript", "Buffer.alloc(600 << 20, 1)")).data?.exit_code === 0;
    expect(await holds({ sandbox_type: "subprocess" })).toBe(false);
    expect(await holds({ sandbox_type: "subprocess", code_execution: { max_memory: "2GB" } })).toBe(true);
    expect(await holds({ sandbox_type: "none" })).toBe(true);
  });

  test("a definition's variables do not act on prlimit", async () => {
    const tool = commandTool({ argv: ["true"], env: { LD_PRELOAD: "/no-such-library.so" }, sandbox: true });
    const { call } = await ownTools(tool, { policy: { sandbox_type: "subprocess" } });
    expect((await dataOf(call("t"))).stderr.match(/no-such-library/g)).toHaveLength(1);
  });
});
