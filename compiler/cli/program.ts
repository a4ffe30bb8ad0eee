import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import { packageFile } from "../package-files.js";
import type { AddCommand } from "./usage/flags.js";
import { addShippingCommands } from "./usage/shipping.js";
import { addTryingCommands } from "./usage/trying.js";
import { addWritingCommands } from "./usage/writing.js";

/** The bare command builds. Commander's own default command would take a misspelt one for an operand of `build`. */
function withDefaultCommand(argv: string[]): string[] {
  const words = argv.slice(2);
  const first = words.find(
    (word, index) => !/^(?:-C|--directory)/.test(word) && !/^(?:-C|--directory)$/.test(words[index - 1] ?? ""),
  );
  const isBare = first === undefined || (first.startsWith("-") && !["-h", "--help", "-V", "--version"].includes(first));
  return isBare ? [...argv.slice(0, 2), "build", ...words] : argv;
}

/** Gives the exit status. */
export async function runCommandLine(argv: string[]): Promise<number> {
  const { version } = JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { version: string };
  const program = new Command("hermes-compile")
    .description("Compiles YAML tool definitions into a typed registry for LLM agents.")
    .version(version)
    .option("-C, --directory <dir>", "the project's folder", ".")
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .addHelpText("after", '\nStart with "hermes-compile init", then "hermes-compile dev".')
    .showHelpAfterError("(add --help for usage)")
    .exitOverride();

  let status = 0;
  const command: AddCommand = (usage, description, load) =>
    program
      .command(usage)
      .description(description)
      .action(async function (this: Command) {
        const options = this.optsWithGlobals();
        status = await (await load())(
          { ...options, directory: resolve(options.directory) } as never,
          ...(this.processedArgs as never[]),
        );
      });

  program.commandsGroup("Write tools:");
  addWritingCommands(command);
  program.commandsGroup("Try them:");
  addTryingCommands(command);
  program.commandsGroup("Ship them:");
  addShippingCommands(command);
  program.commandsGroup("Help:").helpCommand("help [command]", "show a command's flags");

  await program.parseAsync(withDefaultCommand(argv));
  return status;
}
