// The commands and their flags. Each command's code is loaded only when it runs.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { suggest } from "../../runtime/core/names.js";
import { GROUPS } from "../diff/basis/finding.js";
import { isTarget, TARGETS } from "../link/targets/names.js";
import { packageFile } from "../package-files.js";

type Runner = (options: never, ...operands: never[]) => number | Promise<number>;

const names = (value: string, earlier: string[] = []) => [
  ...earlier,
  ...value
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean),
];
const files = (value: string, earlier: string[] = []) => [...earlier, value];

function targets(value: string, earlier: string[] = []): string[] {
  const given = names(value);
  const unknown = given.length === 0 ? value : given.find((name) => !isTarget(name));
  if (unknown === undefined) return [...earlier, ...given];
  throw new InvalidArgumentError(`Unknown target "${unknown}". ${suggest(unknown, TARGETS, "targets")}`);
}

function groups(value: string, earlier: string[] = []): string[] {
  const given = names(value);
  const unknown = given.length === 0 ? value : given.find((name) => !GROUPS.some((group) => group === name));
  if (unknown === undefined) return [...earlier, ...given];
  throw new InvalidArgumentError(`Unknown group "${unknown}". ${suggest(unknown, GROUPS, "groups")}`);
}

function withDiagnosticFlags(command: Command): Command {
  return command
    .option("--strict", "fail on warnings too")
    .option("--target <names>", `also report what these would reject: ${TARGETS.join(", ")}`, targets)
    .addOption(
      new Option("--format <format>", "how to print diagnostics").choices(["text", "json", "github"]).default("text"),
    );
}

const envFileOption = () =>
  new Option(
    "--env-file <file>",
    "read variables from this file in place of .env (repeatable; later ones win)",
  ).argParser(files);

const contextOption = () =>
  new Option("--context <name=value>", "a value of the context that toolsets.yaml declares (repeatable)").argParser(
    files,
  );

const pluginOption = () =>
  new Option("--plugin <file>", "a module whose default export gets the registry, to register tools in code").argParser(
    files,
  );

function withSelectionFlags(command: Command): Command {
  return command
    .addOption(envFileOption())
    .option("--toolset <names>", "enable only these toolsets (repeatable, or comma-separated)", names)
    .option("--disable-toolset <names>", "take away these toolsets' tools", names)
    .option("--disable-tool <names>", "take away these tools", names)
    .option("--platform <name>", "enable that entry of platform_toolsets")
    .addOption(contextOption())
    .addOption(pluginOption());
}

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
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("(add --help for usage)")
    .exitOverride();

  let status = 0;
  const command = (usage: string, description: string, load: () => Promise<Runner>) =>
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

  withDiagnosticFlags(
    command(
      "build",
      "write the registry module (the default command)",
      async () => (await import("./commands/build.js")).build,
    ),
  )
    .option(
      "-o, --output <file>",
      "a .ts file, or .js or .mjs for JavaScript with declarations",
      "generated/registry.ts",
    )
    .option("--check", "write nothing, and fail if the output is stale")
    .addOption(new Option("--watch", "rebuild after each change").conflicts("check"));
  withDiagnosticFlags(
    command("check", "report problems without building", async () => (await import("./commands/check.js")).check),
  )
    .option("--live", "also ask each database and MCP server whether its tools still fit, without running them")
    .addOption(
      new Option("--update", "with --live, write the columns' types into output.schema").implies({ live: true }),
    )
    .addOption(contextOption())
    .addOption(envFileOption());
  command(
    "diff [ref]",
    "say what changed for callers and for the model since a Git revision (default: HEAD)",
    async () => (await import("./commands/diff.js")).diff,
  )
    .addOption(
      new Option("--format <format>", "how to print the changes")
        .choices(["text", "json", "markdown", "github"])
        .default("text"),
    )
    .option("--fail-on <groups>", `exit with 1 if there is a change in one of these: ${GROUPS.join(", ")}`, groups);
  command(
    "init",
    "start a small working project; overwrites nothing",
    async () => (await import("./commands/init.js")).init,
  );
  withSelectionFlags(
    command(
      "list",
      "show toolsets and tools with their state and token cost",
      async () => (await import("./commands/list.js")).list,
    ),
  )
    .option("--json", "print JSON")
    .option("--definitions", "print exactly what a model is sent, as JSON");
  withSelectionFlags(
    command(
      "explain <name>",
      "say why a tool is or is not offered, or what a toolset holds",
      async () => (await import("./commands/explain.js")).explain,
    ),
  ).option("--json", "print JSON");
  withSelectionFlags(
    command(
      "doctor",
      "find missing variables, failing checks and surprises in the selection",
      async () => (await import("./commands/doctor.js")).doctor,
    ),
  ).option("--json", "print JSON");
  withSelectionFlags(
    command(
      "call <tool> [key=value...]",
      "call a tool and print what a model would get",
      async () => (await import("./commands/call.js")).call,
    ),
  )
    .option("--args <json>", "the arguments as a JSON object; - reads it from stdin")
    .option("--dry-run", "print the request, with secrets redacted, and send nothing")
    .addOption(new Option("--raw", "print the decoded reply, before the transform").conflicts("dryRun"))
    .option("--transform <expr>", "use this transform in place of the tool's; with --record, save it too")
    .option("--trace", "print each request, wait, page and step to stderr")
    .addOption(new Option("--record [name]", "save the call as a test in the tool's file").conflicts("dryRun"))
    .option("-y, --yes", "approve a tool that asks for confirmation");

  command(
    "dev",
    "open the workbench: a page on this machine to write, try and test tools",
    async () => (await import("./commands/dev.js")).dev,
  )
    .addOption(envFileOption())
    .option("--port <number>", "the port on 127.0.0.1; 0 takes any free one (default: one that is the project's own)")
    .addOption(contextOption())
    .addOption(pluginOption());

  const signInCommand = (name: "login" | "logout", description: string) =>
    command(`${name} <service>`, description, async () => (await import("./commands/login.js"))[name])
      .addOption(envFileOption())
      .option("--context <name=value>", "a value of the context, to say whose sign-in it is (repeatable)", files);
  signInCommand("login", "sign in to a service with your own account")
    .option("--device", "use the device flow, which needs no browser on this machine")
    .addOption(
      new Option("--redirect-uri <url>", "the loopback callback, if the server wants a fixed one").conflicts("device"),
    );
  signInCommand("logout", "forget the tokens of a sign-in");

  command(
    "add [name...]",
    "copy stock services or tools into the project; overwrites nothing",
    async () => (await import("./commands/add.js")).add,
  ).addOption(envFileOption());
  withSelectionFlags(
    command(
      "test [tool...]",
      "run the definitions' tests, offline",
      async () => (await import("./commands/test.js")).test,
    ),
  )
    .option("--junit <file>", "also write a JUnit XML report")
    .option("--record", "fill in the replies of tests that have none, from the live API")
    .option("--update", 'rewrite each "expect" from the replies that its test has')
    .addOption(new Option("--watch", "run again after each change").conflicts(["record", "update"]))
    .option("-y, --yes", "with --record, send writes without asking");
  withSelectionFlags(
    command(
      "serve",
      "serve the tools over MCP, on stdio by default",
      async () => (await import("./commands/serve.js")).serve,
    ),
  )
    .option("--http <[host:]port>", "serve Streamable HTTP at /mcp, with /health; the default host is 127.0.0.1")
    .option(
      "--token-env <NAME[=toolsets]>",
      "a variable that holds a bearer token, and the toolsets it may use (repeatable; default HERMES_MCP_TOKEN)",
      files,
    )
    .option("--issuer <url>", "accept the JWT access tokens of this OAuth authorization server")
    .option(
      "--audience <url>",
      "with --issuer, the URL by which clients reach this server, and that tokens must be for",
    )
    .option("--allow-host <names>", "more names that the Host and Origin headers may hold", names)
    .option("--max-body <size>", "the largest request over HTTP (default 4MB)")
    .option("--redis <url>", "share rate limits and approvals between replicas (or set HERMES_REDIS_URL)")
    .option("--watch", "reload after each change; a broken edit keeps the last good tools")
    .option("--search", "offer tool_search, tool_describe and tool_call in place of every schema")
    .option("--telemetry", "record OpenTelemetry spans and durations")
    .addOption(
      new Option("--print-config <client>", "print that client's settings, and exit").choices([
        "hermes",
        "claude",
        "cursor",
        "vscode",
      ]),
    );
  command(
    "import [file-or-url] [command...]",
    "write tools from OpenAPI, Postman, a curl command or an MCP server; never overwrites an edit",
    async () => (await import("./commands/import.js")).importDocument,
  )
    .addOption(envFileOption())
    .option("--curl <command>", "write one tool from this curl command; - reads it from stdin")
    .addOption(
      new Option(
        "--mcp [url]",
        "write the tools of the MCP server at this address, of the command after --, or else of --name's service",
      ).conflicts("curl"),
    )
    .addOption(
      new Option(
        "--mcp-config <file>",
        "write the tools of each server in an MCP client's settings; starts their programs",
      ).conflicts(["curl", "mcp"]),
    )
    .option(
      "--name <name>",
      "the folder and prefix of the tools (default: from the title); with --curl, the tool's name",
    )
    .option("--env <NAME[=value]>", "with --mcp, a variable for the command (repeatable)", files)
    .option("--header <header>", "with --mcp, a header such as 'Authorization: Bearer ${TOKEN}' (repeatable)", files)
    .option("--server <names>", "with --mcp-config, only these servers", names)
    .addOption(contextOption())
    .option("--tag <tags>", "only operations with these tags (repeatable, or comma-separated)", names)
    .option("--method <methods>", "only these HTTP methods", names)
    .option("--path <paths>", "only these paths and those below them; * matches any text", names)
    .option("--operation <ids>", "only these operation ids or tool names; * matches any text", names)
    .option("--auth <scheme>", "the security scheme to use where the document offers a choice")
    .option("--remote-refs", "fetch references to http and https addresses")
    .option("--skip-broken", "skip operations with a dangling reference, instead of failing")
    .option("--restore", "write again the imported files that you deleted")
    .option("--repage", "page the tools imported before as a first import would; their results may change shape")
    .option("--dry-run", "show what would change, and write nothing");

  await program.parseAsync(withDefaultCommand(argv));
  return status;
}
