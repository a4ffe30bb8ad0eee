import { Option } from "commander";
import { GROUPS } from "../../diff/basis/finding.js";
import {
  type AddCommand,
  contextOption,
  envFileOption,
  names,
  namesAmong,
  repeated,
  withDiagnosticFlags,
  withSelectionFlags,
} from "./flags.js";

export function addShippingCommands(command: AddCommand): void {
  withDiagnosticFlags(
    command("check", "report problems without building", async () => (await import("../commands/check.js")).check),
  )
    .option("--live", "also ask each database and MCP server whether its tools still fit, without running them")
    .addOption(
      new Option("--update", "do what --live does, and write the columns' types into output.schema").implies({
        live: true,
      }),
    )
    .addOption(contextOption())
    .addOption(envFileOption());
  command(
    "diff [ref]",
    "say what changed for callers and for the model since a Git revision (default: HEAD)",
    async () => (await import("../commands/diff.js")).diff,
  )
    .addOption(
      new Option("--format <format>", "how to print the changes")
        .choices(["text", "json", "markdown", "github"])
        .default("text"),
    )
    .option(
      "--fail-on <groups>",
      `exit with 1 if there is a change in one of these: ${GROUPS.join(", ")}`,
      namesAmong(GROUPS, "group"),
    );
  withDiagnosticFlags(
    command(
      "build",
      "write the registry module (the default command)",
      async () => (await import("../commands/build.js")).build,
    ),
  )
    .option(
      "-o, --output <file>",
      "a .ts file, or .js or .mjs for JavaScript with declarations",
      "generated/registry.ts",
    )
    .option("--check", "write nothing, and fail if the output is stale")
    .addOption(new Option("--watch", "rebuild after each change").conflicts("check"));
  withSelectionFlags(
    command(
      "serve",
      "serve the tools over MCP, on stdio by default",
      async () => (await import("../commands/serve.js")).serve,
    ),
  )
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
    )
    .optionsGroup("Over HTTP:")
    .option("--http <[host:]port>", "serve Streamable HTTP at /mcp, with /health; the default host is 127.0.0.1")
    .option(
      "--token-env <NAME[=toolsets]>",
      "a variable that holds a bearer token, and the toolsets it may use (repeatable; default HERMES_MCP_TOKEN)",
      repeated,
    )
    .option("--issuer <url>", "accept the JWT access tokens of this OAuth authorization server")
    .option(
      "--audience <url>",
      "with --issuer, the URL by which clients reach this server, and that tokens must be for",
    )
    .option("--allow-host <names>", "more names that the Host and Origin headers may hold", names)
    .option("--max-body <size>", "the largest request over HTTP (default 4MB)")
    .option("--redis <url>", "share rate limits, tokens and approvals between replicas (or set HERMES_REDIS_URL)");
}
