// The folder in which the command line keeps tokens is out of every local tool's reach.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hasBubblewrap, ownTools, sleeper, stockTools, text, until } from "../../support/local.js";
import { dataOf, expectError } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const TOKENS = ".hermes-compile/tokens.json";
const files = { [TOKENS]: "closed", [`app/${TOKENS}`]: "closed", "a.txt": "open" };

describe("file tools", () => {
  test("cannot read, change, list or search it, at any depth or through a link", async () => {
    const { call, at, read } = await stockTools({ files });
    symlinkSync(".hermes-compile", at("link"));
    for (const folder of [".hermes-compile", "app/.hermes-compile", "link", "new/.Hermes-Compile"]) {
      const path = `${folder}/tokens.json`;
      for (const [tool, args] of [
        ["read_file", { path }],
        ["write_file", { path, content: "" }],
        ["patch", { path, old: "closed", new: "" }],
        ["list_files", { path: folder }],
        ["search_files", { path: folder, pattern: "." }],
      ])
        await expectError(call(tool, args), "blocked", "holds tokens");
    }
    expect((await dataOf(call("search_files", { pattern: "." }))).matches).toMatchObject([{ path: "a.txt" }]);
    expect(JSON.stringify(await dataOf(call("list_files", { glob: "**" })))).not.toMatch(/hermes|tokens/);
    expect(read(TOKENS)).toBe("closed");
  });

  test("cannot reach what a link of that name leads to", async () => {
    const { call, at } = await stockTools({ files: { "kept/a": "closed", "app/kept/a": "closed" } });
    for (const folder of [".", "app"]) symlinkSync("kept", at(`${folder}/.hermes-compile`));
    for (const path of ["kept/a", ".hermes-compile/a", "app/.hermes-compile/a"])
      await expectError(call("read_file", { path }), "blocked", "holds tokens");
  });

  test("cannot upload it", async () => {
    const api = await startServer({ json: {} });
    const execution = { url: api.url, method: "POST", body: { $file: { path: "{{path}}" } } };
    const { call } = await ownTools({ parameters: { path: text }, execution }, { files });
    await expectError(call("t", { path: TOKENS }), "blocked", "holds tokens");
    await dataOf(call("t", { path: "a.txt" }));
  });
});

describe.skipIf(!hasBubblewrap)("a sandboxed command", () => {
  const waiting = (name) => `touch ${name}-started; until [ -e ${name}-go ]; do sleep 0.02; done`;

  test("cannot read it, move it or run in it", async () => {
    const { shell, call, read } = await stockTools({ files });
    const { stdout } = await dataOf(shell("mv .hermes-compile moved; rm -rf .hermes-compile; grep -rh . ."));
    expect([stdout, read(TOKENS)]).toEqual(["open\n", "closed"]);
    await expectError(call("terminal", { command: "ls", cwd: ".hermes-compile" }), "blocked", "holds tokens");
  });

  test("cannot read one that is filled after it has started, though another command ended meanwhile", async () => {
    const { shell, at, write, read } = await stockTools();
    const first = shell(waiting("first"));
    await until(() => existsSync(at("first-started")));
    const second = shell(`${waiting("second")}; cat ${TOKENS}`);
    await until(() => existsSync(at("second-started")));
    write("first-go", "");
    await dataOf(first);
    mkdirSync(at(".hermes-compile"), { recursive: true });
    write(TOKENS, "closed");
    write("second-go", "");
    expect(await dataOf(second)).toMatchObject({ exit_code: 1, stdout: "" });
    expect([readdirSync(at(".hermes-compile")), read(TOKENS)]).toEqual([["tokens.json"], "closed"]);
    expect(statSync(at(".hermes-compile")).mode & 0o777).toBe(0o700);
  });

  test("cannot plant one, and none is left behind", async () => {
    const { shell, cwd } = await stockTools({ policy: { filesystem: { allowed_paths: [".."] } } });
    const attempts = [
      `mkdir -p .hermes-compile && echo x > ${TOKENS}`,
      "ln -sfT /tmp .hermes-compile",
      "mv ../work ../w",
    ];
    expect((await dataOf(shell(attempts.join(" || ")))).exit_code).not.toBe(0);
    expect(readdirSync(cwd)).toEqual([".keep"]);
  });

  test("is ended if the folder is removed, as a new one would not be hidden", async () => {
    const { shell, at } = await stockTools({ files });
    const { sleep, reaches } = sleeper();
    const pending = shell(sleep);
    await reaches(1);
    rmSync(at(".hermes-compile"), { recursive: true });
    await expectError(pending, "blocked", ".hermes-compile was removed");
  });
});
