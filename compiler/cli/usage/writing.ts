import { Option } from "commander";
import { type AddCommand, contextOption, envFileOption, names, pluginOption, repeated } from "./flags.js";

export function addWritingCommands(command: AddCommand): void {
  command(
    "init",
    "start a small working project; overwrites nothing",
    async () => (await import("../commands/init.js")).init,
  );
  command(
    "dev",
    "open the workbench: a page on this machine to write, try and test tools",
    async () => (await import("../commands/dev.js")).dev,
  )
    .addOption(envFileOption())
    .option("--port <number>", "the port on 127.0.0.1; 0 takes any free one (default: one that is the project's own)")
    .addOption(contextOption())
    .addOption(pluginOption());
  command(
    "import [file-or-url] [command...]",
    "write tools from OpenAPI, Postman, a curl command or an MCP server; never overwrites an edit",
    async () => (await import("../commands/import.js")).importDocument,
  )
    .option(
      "--name <name>",
      "the folder and prefix of the tools (default: from the title); with --curl, the tool's name",
    )
    .option("--operation <ids>", "only these operation ids or tool names; * matches any text", names)
    .option("--restore", "write again the imported files that you deleted")
    .option("--dry-run", "show what would change, and write nothing")
    .addOption(envFileOption())
    .optionsGroup("From a document:")
    .option("--tag <tags>", "only operations with these tags (repeatable, or comma-separated)", names)
    .option("--method <methods>", "only these HTTP methods", names)
    .option("--path <paths>", "only these paths and those below them; * matches any text", names)
    .option("--auth <scheme>", "the security scheme to use where the document offers a choice")
    .option("--remote-refs", "fetch references to http and https addresses")
    .option("--skip-broken", "skip operations with a dangling reference, instead of failing")
    .option("--repage", "page the tools imported before as a first import would; their results may change shape")
    .optionsGroup("From curl:")
    .option("--curl <command>", "write one tool from this curl command; - reads it from stdin")
    .optionsGroup("From an MCP server:")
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
    .option("--env <NAME[=value]>", "with --mcp, a variable for the command (repeatable)", repeated)
    .option("--header <header>", "with --mcp, a header such as 'Authorization: Bearer ${TOKEN}' (repeatable)", repeated)
    .option("--server <names>", "with --mcp-config, only these servers", names)
    .addOption(contextOption());
  command(
    "add [name...]",
    "copy stock services or tools into the project; overwrites nothing",
    async () => (await import("../commands/add.js")).add,
  ).addOption(envFileOption());
}
