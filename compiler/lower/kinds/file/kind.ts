import type { FileExecutionPlan, FileOperation } from "../../../../runtime/plan/local.js";
import { isDataFormat } from "../../../../runtime/readers/body.js";
import { entriesOf, field, isDamaged, textOf } from "../../../source/nodes.js";
import { type Draft, isCommonSetting, type Kind } from "../../context/kind.js";
import type { Settings, ToolContext } from "../../context/tool-context.js";
import { lowerOutput } from "../../values/output.js";
import { AS_LOCAL_TEXT, lowerEntries } from "../../values/value-tree.js";

const FIELDS: Record<FileOperation, { required: string[]; optional: string[] }> = {
  read: { required: ["path"], optional: ["offset", "limit"] },
  parse: { required: [], optional: ["path", "content"] },
  write: { required: ["path", "content"], optional: [] },
  patch: { required: ["path", "old", "new"], optional: [] },
  search: { required: ["pattern"], optional: ["path", "glob"] },
  list: { required: [], optional: ["path", "glob"] },
  delete: { required: ["path"], optional: [] },
};

const KEYS = [...new Set(Object.values(FIELDS).flatMap(({ required, optional }) => [...required, ...optional]))];

function checkParse(settings: Settings, { report }: ToolContext): void {
  const [place, output] = [field(settings, "op") ?? settings.key, field(settings, "output")];
  if (!field(settings, "path") && !field(settings, "content"))
    report("missing_key", place, 'Op parse needs "path" or "content".', 'Add one, as in path: "{{path}}".');
  if (!isDamaged(output) && (textOf(field(output, "format")) ?? "auto") === "auto")
    report("missing_key", place, 'Op parse needs "output.format".', "State one, such as json, csv or binary.");
}

function lower(settings: Settings, context: ToolContext): Draft<FileExecutionPlan> {
  const op = textOf(field(settings, "op")) as FileOperation | undefined;
  const { required, optional } = FIELDS[op ?? "list"];
  const stated = entriesOf(settings).filter(({ key }) => KEYS.includes(key.spelling));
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
    if (op === "parse") checkParse(settings, context);
  }
  const fields = lowerEntries(stated, AS_LOCAL_TEXT, context);
  const output = lowerOutput(field(settings, "output"), "reply", context);
  if (op === "read" && isDataFormat(output?.format))
    for (const { key } of stated.filter(({ key }) => optional.includes(key.spelling)))
      context.report(
        "conflicting_keys",
        key,
        `"${key.spelling}" counts lines, but a file is read whole as ${output.format}.`,
        "Remove it, and choose items in the transform.",
      );
  return { plan: { type: "file", op: op ?? "list", fields, output } };
}

export const file: Kind<FileExecutionPlan> = {
  keys: ["op", ...KEYS],
  inherits: isCommonSetting,
  lower,
  credentials: () => ({}),
  hints: ({ op }) => [
    { readOnly: ["read", "parse", "search", "list"].includes(op), destructive: op === "delete" || op === "write" },
  ],
  toolsetSettings: () => ["allowed_extensions"],
  isPaged: () => false,
  runsModelCode: () => false,
  outline: () => ({}),
  parts: () => ["fileKind"],
  expressions: () => [],
};
