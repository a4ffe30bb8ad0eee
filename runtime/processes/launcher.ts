// The first program inside every sandbox: a fixed line of sh that holds nothing of the caller's.
import { ToolFailure } from "../core/failure.js";
import type { Finished } from "./launch.js";

const NOT_FOUND = "hermes-compile: no such program";

/**
 * A definition's variables travel under other names and get their own only inside. So one such as LD_PRELOAD cannot
 * act on the programs that set the sandbox up, and no value is on a command line, where other users could read it.
 */
export function withLauncher(
  argv: readonly string[],
  variables: Record<string, string>,
): { argv: string[]; carriers: Record<string, string> } {
  const carried = Object.entries(variables).map(([name, value], index) => ({ name, value, as: `HERMES_ENV_${index}` }));
  const steps = [
    `unset PWD OLDPWD`,
    ...carried.map(({ name, as }) => `export ${name}="$${as}"; unset ${as}`),
    `command -v -- "$1" >/dev/null || { echo "${NOT_FOUND}" >&2; exit 127; }`,
    `exec "$@"`,
  ];
  // The shell stays: as the first process of a namespace it reaps orphans, and they all end with it.
  const script = `(${steps.join("; ")}); exit $?`;
  return {
    argv: ["/bin/sh", "-c", script, "sh", ...argv],
    carriers: Object.fromEntries(carried.map(({ as, value }) => [as, value])),
  };
}

/** Throws if it was the sandbox that failed, and the command never ran. `obstacle` is asked why a program was not found. */
export function checkLaunched(
  { exitCode, stdout, stderr }: Finished,
  program: string,
  obstacle: () => string | undefined,
): void {
  if (exitCode === 0 || stdout.length > 0) return;
  const [line = ""] = stderr.toString("utf8", 0, 500).split("\n");
  if (line === NOT_FOUND)
    throw new ToolFailure(
      "command_error",
      `${program} could not be started: it ${obstacle() ?? "is not installed where the sandbox can see it"}.`,
    );
  if (exitCode === 1 ? line.startsWith("bwrap: ") : exitCode === 125 && line.startsWith("docker: "))
    throw new ToolFailure("command_error", `The sandbox could not start: ${line}`);
}
