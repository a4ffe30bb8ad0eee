import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { vi } from "vitest";
import { runCommandLine } from "../../../dist/compiler/cli/program.js";
import { writeProject } from "../../support/project.js";

export const SERVER = [process.execPath, fileURLToPath(new URL("server.mjs", import.meta.url))];

export const object = (properties, required) => ({ type: "object", properties, required });
export const tool = (name, more) => ({ name, description: "Does it.", inputSchema: object({}), ...more });

/** A project whose commands run in this process, and whose server lists `tools`. */
export function projectWith(tools, files = {}) {
  const directory = writeProject({ "tools.json": JSON.stringify(tools), ...files });
  const read = (path) => readFileSync(join(directory, path), "utf8");
  const write = (path, text) => writeFileSync(join(directory, path), text);
  async function run(...args) {
    const printed = { stdout: "", stderr: "" };
    const spies = Object.keys(printed).map((name) =>
      vi.spyOn(process[name], "write").mockImplementation((text) => {
        printed[name] += text;
        return true;
      }),
    );
    const status = await runCommandLine(["node", "cli", "-C", directory, ...args]).catch((thrown) => {
      if (thrown.exitCode === undefined) throw thrown;
      printed.stderr += thrown.message;
      return thrown.exitCode;
    });
    for (const spy of spies) spy.mockRestore();
    return { status, ...printed, all: printed.stdout + printed.stderr };
  }
  return {
    directory,
    run,
    read,
    write,
    edit: (path, from, to) => write(path, read(path).replace(from, to)),
    lists: (others) => write("tools.json", JSON.stringify(others)),
    import: (...flags) => run("import", "--name", "s", ...flags, "--mcp", "--", ...SERVER),
    call: async (name, args) => JSON.parse((await run("call", name, "--args", JSON.stringify(args))).stdout),
    log: () => read("log.ndjson").trim().split("\n").map(JSON.parse),
    files: () =>
      readdirSync(join(directory, "definitions"), { recursive: true })
        .filter((path) => statSync(join(directory, "definitions", path)).isFile())
        .sort(),
    written() {
      return this.files()
        .map((path) => read(`definitions/${path}`))
        .join("\n");
    },
  };
}
