import { allowedValues, asSchema, propertiesOf, typesOf } from "../../../../runtime/arguments/schema-shape.js";
import { getOwn, isRecord } from "../../../../runtime/core/json/value.js";
import type { CommandPlan } from "../../../../runtime/plan/local.js";
import {
  entriesOf,
  entryOf,
  field,
  flagOf,
  itemsOf,
  type Node,
  namesOf,
  scalarsOf,
  textOf,
} from "../../../source/nodes.js";
import type { Settings } from "../../context/tool-context.js";
import { argumentsOf, type ToolContext, unlessEmpty } from "../../context/tool-context.js";
import { bytesOf } from "../../literals/quantities.js";
import { lowerOutput } from "../../values/output.js";
import { AS_LOCAL_TEXT, lowerEntries, lowerValue } from "../../values/value-tree.js";
import { findCode, runsSqlClient } from "./command-code.js";

export function checkProgram(nodes: Node[], { report }: ToolContext): void {
  const program = textOf(nodes[0]) ?? "";
  if (nodes[0] && /^[\w.-]+ /.test(program)) {
    report(
      "invalid_command",
      nodes[0],
      "This is a whole command line, and no shell will split it.",
      `Give each word as an element: [${program.split(" ")[0]}, ...].`,
    );
  }
}

/** Whether a part of a plan writes out an argument whose text the caller chooses. */
function writesText(plan: unknown, context: ToolContext): boolean {
  if (!isRecord(plan)) return Array.isArray(plan) && plan.some((part) => writesText(part, context));
  if (Object.values(plan).some((part) => writesText(part, context))) return true;
  const operand = plan.put ?? plan.value ?? plan.each;
  if (isRecord(operand) && (operand.helper === "base64" || operand.helper === "eq")) return false;
  return argumentsOf(operand).some((name) => {
    const stated = asSchema(getOwn(propertiesOf(context.parameters.schema), name));
    const schema = stated.type === "array" ? asSchema(stated.items) : stated;
    const types = typesOf(schema);
    return !allowedValues(schema) && (types.length === 0 || types.some((type) => /string|array|object/.test(type)));
  });
}

function checkCode(
  settings: Settings,
  { argv, stdin }: Pick<CommandPlan, "argv" | "stdin">,
  context: ToolContext,
): void {
  for (const { program, at, isPlainForm } of findCode(argv)) {
    const plan = at === "stdin" ? stdin : argv[at];
    const node = at === "stdin" ? field(settings, "stdin") : itemsOf(field(settings, "argv"))[at];
    // An author who hands over a whole script on stdin, or after `--`, means the model to write code.
    if (!plan || !node || !(isPlainForm || "text" in plan) || !writesText(plan, context)) continue;
    context.report(
      "argument_as_code",
      node,
      `An argument becomes part of the code that ${program} runs, outside any sandbox.`,
      `Pass it as a further element and read it there as data ("$1"), or state "sandbox: true" if the model is meant to write code.`,
    );
  }
}

export function lowerCommand(settings: Settings, context: ToolContext): CommandPlan {
  const nodes = itemsOf(field(settings, "argv"));
  const isSqlClient = runsSqlClient(nodes.map((node) => textOf(node) ?? ""));
  const argv = nodes.map((node) =>
    lowerValue(node, { ...AS_LOCAL_TEXT, reader: { of: "argv", isSqlClient } }, context),
  );
  const [input, folder] = [field(settings, "stdin"), field(settings, "cwd")];
  const stdin =
    input &&
    lowerValue(
      input,
      { ...AS_LOCAL_TEXT, asText: input.kind === "scalar", reader: { of: "stdin", isSqlClient } },
      context,
    );
  const sandbox = flagOf(field(settings, "sandbox")) || undefined;
  const tools = entryOf(settings, "tools");
  checkProgram(nodes, context);
  if (!sandbox) checkCode(settings, { argv, stdin }, context);
  if (tools && !sandbox)
    context.report(
      "conflicting_keys",
      tools.key,
      "Only a sandboxed command can be given tools to call.",
      'State "sandbox: true".',
    );
  for (const tool of scalarsOf(tools?.value)) context.toolMentions.push({ name: tool.spelling, place: tool });
  return {
    type: "command",
    argv,
    stdin,
    cwd: folder && lowerValue(folder, AS_LOCAL_TEXT, context),
    variables: unlessEmpty(lowerEntries(entriesOf(field(settings, "env")), AS_LOCAL_TEXT, context)),
    maxOutputBytes: bytesOf(field(settings, "max_response_size")),
    parsesStdout: field(field(settings, "output"), "format") && true,
    sandbox,
    tools: namesOf(tools?.value),
    output: lowerOutput(field(settings, "output"), "reply", context),
  };
}
