// Whether a sandbox works here, and whether packages and programs are installed, found by trying.

import { resolve } from "node:path";
import type { CallContext } from "../context/call-context.js";
import { messageOf, ToolFailure } from "../core/failure.js";
import { findProgram } from "../local/find-program.js";
import { PathPolicy } from "../local/path-policy.js";
import { LOCAL_SETTINGS } from "../local/settings.js";
import { isFixed } from "../plan/by-variables.js";
import type { CommandPlan } from "../plan/local.js";
import { variablesOnly } from "../templates/template.js";
import { renderValue } from "../templates/value-tree.js";
import { type RenderedCommand, renderFixedParts } from "./render.js";
import { type Circumstances, folderFor, runCommand } from "./run-command.js";
import { bubblewrapVersion, machineVariables } from "./sandbox.js";
import { isSandboxed } from "./sandbox-policy.js";
import { startObstacle } from "./start-obstacle.js";

/** Each prints the names among its arguments that it finds. */
const PYTHON_FINDER = [
  "python3",
  "-c",
  // The working directory leaves the path first: a file there must not pass for a standard module.
  `import sys
sys.path = [folder for folder in sys.path if folder]
import importlib.metadata as m, importlib.util as u
for n in sys.argv[1:]:
    try: u.find_spec(n) or m.version(n); print(n)
    except Exception: pass`,
];
const NODE_FINDER = [
  "node",
  "-e",
  "for (const n of process.argv.slice(1)) try { require.resolve(n); console.log(n) } catch (e) { if (e.code !== 'MODULE_NOT_FOUND') console.log(n) }",
  "--",
];
const PROGRAM_FINDER = ["/bin/sh", "-c", 'for n; do command -v -- "$n" >/dev/null && echo "$n"; done', "sh"];

/** Where a tool's command runs, as far as its definition fixes that. */
type Surroundings = Pick<RenderedCommand, "cwd" | "variables"> & Pick<Circumstances, "isSandboxed" | "showsNoPaths">;

function surroundingsOf(plan: CommandPlan, { tool, env, host }: CallContext): Surroundings {
  tool.loadExecutions?.();
  return { ...renderFixedParts(plan, env), isSandboxed: isSandboxed(plan, host) };
}

function run(argv: string[], { cwd, variables, ...place }: Surroundings, context: CallContext) {
  const circumstances = { ...place, policy: new PathPolicy(context.host), maxOutputBytes: 64 * 1024 };
  return runCommand({ argv, stdin: undefined, cwd, variables }, circumstances, context);
}

/** Gives, or throws, the reason if the sandbox does not work. */
export async function probeSandbox(context: CallContext): Promise<string | undefined> {
  const { sandboxType } = context.host.resource(LOCAL_SETTINGS);
  if (sandboxType !== "docker" && process.platform !== "linux") return `${sandboxType} needs Linux`;
  const { exitCode, stderr } = await run(
    ["true"],
    { cwd: undefined, variables: {}, isSandboxed: true, showsNoPaths: true },
    context,
  ).catch(async (thrown: unknown) => {
    const option = /bwrap: Unknown option (\S+)/.exec(messageOf(thrown))?.[1];
    if (!option) throw thrown;
    const version = (await bubblewrapVersion(new PathPolicy(context.host), context)) ?? "this bubblewrap";
    throw new ToolFailure("unavailable", `${version} is too old, as it has no ${option}. Upgrade it to 0.4 or later`);
  });
  return exitCode === 0 ? undefined : `${sandboxType} does not work here (${stderr.toString().trim().split("\n")[0]})`;
}

async function probeNames(finders: string[][], names: string[], surroundings: Surroundings, context: CallContext) {
  let missing = names;
  for (const finder of finders) {
    const found = await run([...finder, ...missing], surroundings, context).then(
      ({ stdout }) => stdout.toString().split(/\r?\n/),
      (thrown: unknown): string[] => {
        if (thrown instanceof ToolFailure && thrown.message.startsWith(`${finder[0]} could not be started`)) return [];
        throw thrown;
      },
    );
    missing = missing.filter((name) => !found.includes(name));
    if (missing.length === 0) return undefined;
  }
  const where = surroundings.isSandboxed ? " where the sandbox can see it" : "";
  return `${missing.join(" and ")} ${missing.length > 1 ? "are" : "is"} not installed${where}`;
}

/** A package is a Python module or distribution, a Node package, or a program. */
export function probePackages(packages: string[], plan: CommandPlan, context: CallContext) {
  return probeNames([PYTHON_FINDER, NODE_FINDER, PROGRAM_FINDER], packages, surroundingsOf(plan, context), context);
}

/** Throws the reason if the folder that the definition fixes cannot be run in. */
export async function probeFolder(plan: CommandPlan, context: CallContext): Promise<undefined> {
  const { cwd, isSandboxed } = surroundingsOf(plan, context);
  if (cwd) folderFor(cwd, { isSandboxed, policy: new PathPolicy(context.host) });
}

/** Only a program that the definition fixes can be looked for. */
export async function probeProgram(plan: CommandPlan, context: CallContext): Promise<string | undefined> {
  const surroundings = surroundingsOf(plan, context);
  const [first] = plan.argv;
  const [program] = first && isFixed(first) ? [renderValue(first, variablesOnly(context.env))].flat() : [];
  if (typeof program !== "string") return undefined;
  const { cwd = ".", variables, isSandboxed } = surroundings;
  const folder = new PathPolicy(context.host).absolute(cwd);
  const obstacle = startObstacle(program, folder, isSandboxed, context.host);
  if (obstacle) return `${program} ${obstacle}`;
  if (isSandboxed && context.host.resource(LOCAL_SETTINGS).sandboxType !== "none")
    return probeNames([PROGRAM_FINDER], [program], surroundings, context);
  const path = /[/\\]/.test(program) ? resolve(folder, program) : program;
  const { PATH = "" } = { ...machineVariables(context, ["PATH"]), ...variables };
  return (await findProgram(path, PATH)) ? undefined : `${program} is not installed, or not on PATH`;
}
