// `type: command` and `type: file`.
import { allowedValues, asSchema, propertiesOf, typesOf } from "../../../../runtime/arguments/schema-shape.js";
import { getOwn, isRecord } from "../../../../runtime/core/json/value.js";
import type { CommandPlan, FileExecutionPlan, FileOperation } from "../../../../runtime/plan/local.js";
import {
  entriesOf,
  entryOf,
  field,
  flagOf,
  isDamaged,
  itemsOf,
  type Node,
  namesOf,
  scalarsOf,
  textOf,
} from "../../../source/nodes.js";
import { argumentsOf, type ToolContext, unlessEmpty } from "../../context/tool-context.js";
import { bytesOf } from "../../literals/quantities.js";
import type { Settings } from "../../service.js";
import { lowerEntries, lowerValue, type TreeOptions } from "../../values/value-tree.js";
import { findCode, runsSqlClient } from "./command-code.js";

/** Braces are common in commands and code, so `{a}` is a placeholder only as a whole value. */
const AS_TEXT: TreeOptions = { position: "local", asText: true };

const FIELDS: Record<FileOperation, { required: string[]; optional: string[] }> = {
  read: { required: ["path"], optional: ["offset", "limit"] },
  write: { required: ["path", "content"], optional: [] },
  patch: { required: ["path", "old", "new"], optional: [] },
  search: { required: ["pattern"], optional: ["path", "glob"] },
  list: { required: [], optional: ["path", "glob"] },
  delete: { required: ["path"], optional: [] },
};

function checkProgram(nodes: Node[], { report }: ToolContext): void {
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
  const argv = nodes.map((node) => lowerValue(node, { ...AS_TEXT, reader: { of: "argv", isSqlClient } }, context));
  const [input, folder] = [field(settings, "stdin"), field(settings, "cwd")];
  const stdin =
    input &&
    lowerValue(input, { ...AS_TEXT, asText: input.kind === "scalar", reader: { of: "stdin", isSqlClient } }, context);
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
    cwd: folder && lowerValue(folder, AS_TEXT, context),
    variables: unlessEmpty(lowerEntries(entriesOf(field(settings, "env")), AS_TEXT, context)),
    maxOutputBytes: bytesOf(field(settings, "max_response_size")),
    parsesStdout: field(field(settings, "output"), "format") && true,
    sandbox,
    tools: namesOf(tools?.value),
  };
}

export function lowerFileOperation(settings: Settings, context: ToolContext): FileExecutionPlan {
  const op = textOf(field(settings, "op")) as FileOperation | undefined;
  const { required, optional } = FIELDS[op ?? "list"];
  const all = new Set(Object.values(FIELDS).flatMap((fields) => [...fields.required, ...fields.optional]));
  const stated = entriesOf(settings).filter(({ key }) => all.has(key.spelling));
  if (op && !isDamaged(settings)) {
    const stray = stated.filter(({ key }) => ![...required, ...optional].includes(key.spelling));
    for (const { key } of stray)
      context.report(
        "conflicting_keys",
        key,
        `"${key.spelling}" does not apply to op ${op}.`,
        `Remove it. This op takes: ${[...required, ...optional].join(", ")}.`,
      );
    const missing = required.filter((key) => !field(settings, key));
    if (missing.length > 0)
      context.report(
        "missing_key",
        field(settings, "op") ?? settings.key,
        `Op ${op} needs "${missing.join('" and "')}".`,
        `Add it, as in ${missing[0]}: "{{${missing[0]}}}".`,
      );
  }
  return { type: "file", op: op ?? "list", fields: lowerEntries(stated, AS_TEXT, context) };
}
