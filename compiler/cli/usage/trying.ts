import { Option } from "commander";
import { type AddCommand, envFileOption, repeated, withSelectionFlags } from "./flags.js";

export function addTryingCommands(command: AddCommand): void {
  withSelectionFlags(
    command(
      "call <tool> [key=value...]",
      "call a tool and print what a model would get",
      async () => (await import("../commands/call.js")).call,
    ),
  )
    .option("--args <json>", "the arguments as a JSON object; - reads it from stdin")
    .option("--dry-run", "print the request, with secrets redacted, and send nothing")
    .addOption(new Option("--raw", "print the decoded reply, before the transform").conflicts("dryRun"))
    .option("--transform <expr>", "use this transform in place of the tool's; with --record, save it too")
    .option("--trace", "print each request, wait, page and step to stderr")
    .addOption(new Option("--record [name]", "save the call as a test in the tool's file").conflicts("dryRun"))
    .option("-y, --yes", "approve the call, if the tool needs approval");
  withSelectionFlags(
    command(
      "test [tool...]",
      "run the definitions' tests, offline",
      async () => (await import("../commands/test.js")).test,
    ),
  )
    .option("--junit <file>", "also write a JUnit XML report")
    .option("--record", "fill in the replies of tests that have none, from the live API")
    .option("--update", 'rewrite each "expect" from the replies that its test has')
    .addOption(new Option("--watch", "run again after each change").conflicts(["record", "update"]))
    .option("-y, --yes", "with --record, send writes without asking");
  withSelectionFlags(
    command(
      "list",
      "show toolsets and tools with their state and token cost",
      async () => (await import("../commands/list.js")).list,
    ),
  )
    .option("--json", "print JSON")
    .option("--definitions", "print exactly what a model is sent, as JSON");
  withSelectionFlags(
    command(
      "explain <name>",
      "say why a tool is or is not offered, or what a toolset holds",
      async () => (await import("../commands/explain.js")).explain,
    ),
  ).option("--json", "print JSON");
  withSelectionFlags(
    command(
      "doctor",
      "find missing variables, failing checks and surprises in the selection",
      async () => (await import("../commands/doctor.js")).doctor,
    ),
  ).option("--json", "print JSON");
  const signInCommand = (name: "login" | "logout", description: string) =>
    command(`${name} <service>`, description, async () => (await import("../commands/login.js"))[name])
      .addOption(envFileOption())
      .option("--context <name=value>", "a value of the context, to say whose sign-in it is (repeatable)", repeated);
  signInCommand("login", "sign in to a service with your own account")
    .option("--device", "use the device flow, which needs no browser on this machine")
    .addOption(
      new Option("--redirect-uri <url>", "the loopback callback, if the server wants a fixed one").conflicts("device"),
    );
  signInCommand("logout", "forget the tokens of a sign-in");
}
