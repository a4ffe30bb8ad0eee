// The flags that several commands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import { suggest } from "../../../runtime/core/names.js";
import { TARGETS } from "../../link/targets/names.js";

type Runner = (options: never, ...operands: never[]) => number | Promise<number>;

/** Adds a command, whose code is loaded only when it runs. */
export type AddCommand = (usage: string, description: string, load: () => Promise<Runner>) => Command;

export const names = (value: string, earlier: string[] = []) => [
  ...earlier,
  ...value
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean),
];
export const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

/** Names that must each be one of `known`. */
export const namesAmong =
  (known: readonly string[], noun: string) =>
  (value: string, earlier: string[] = []) => {
    const given = names(value);
    const unknown = given.length === 0 ? value : given.find((name) => !known.includes(name));
    if (unknown === undefined) return [...earlier, ...given];
    throw new InvalidArgumentError(`Unknown ${noun} "${unknown}". ${suggest(unknown, known, `${noun}s`)}`);
  };

export function withDiagnosticFlags(command: Command): Command {
  return command
    .option("--strict", "fail on warnings too")
    .option(
      "--target <names>",
      `also report what these would reject: ${TARGETS.join(", ")}`,
      namesAmong(TARGETS, "target"),
    )
    .addOption(
      new Option("--format <format>", "how to print diagnostics").choices(["text", "json", "github"]).default("text"),
    );
}

export const envFileOption = () =>
  new Option(
    "--env-file <file>",
    "read variables from this file in place of .env (repeatable; later ones win)",
  ).argParser(repeated);

export const contextOption = () =>
  new Option("--context <name=value>", "a value of the context that toolsets.yaml declares (repeatable)").argParser(
    repeated,
  );

export const pluginOption = () =>
  new Option("--plugin <file>", "a module whose default export gets the registry, to register tools in code").argParser(
    repeated,
  );

export function withSelectionFlags(command: Command): Command {
  return command
    .addOption(envFileOption())
    .option("--toolset <names>", "enable only these toolsets (repeatable, or comma-separated)", names)
    .option("--disable-toolset <names>", "take away these toolsets' tools", names)
    .option("--disable-tool <names>", "take away these tools", names)
    .option("--platform <name>", "enable that entry of platform_toolsets")
    .addOption(contextOption())
    .addOption(pluginOption());
}
