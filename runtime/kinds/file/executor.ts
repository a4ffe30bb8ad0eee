import { lstatSync } from "node:fs";
import type { CallContext } from "../../context/call-context.js";
import type { Executor } from "../../context/kind.js";
import { traced } from "../../context/trace.js";
import { ToolFailure } from "../../core/failure.js";
import { isWellFormed, NOT_UNICODE } from "../../core/unicode.js";
import { withComputed } from "../../jsonata/computed.js";
import { shapeOutput } from "../../jsonata/output.js";
import { checkStaysInFolder } from "../../local/fixed-folder.js";
import { PathPolicy } from "../../local/path-policy.js";
import { LOCAL_SETTINGS, listSetting } from "../../local/settings.js";
import { fileFailure, readTextFile } from "../../local/storage.js";
import type { FileExecutionPlan, FileOperation } from "../../plan/local.js";
import { isDataFormat, readBody } from "../../readers/body.js";
import { toText } from "../../templates/helpers.js";
import type { RenderInput } from "../../templates/template.js";
import { blameFor, renderValue } from "../../templates/value-tree.js";
import { patch, remove, write } from "./edit.js";
import { listFolder } from "./list.js";
import { parseFile, parseText } from "./parse.js";
import { searchFiles } from "./search.js";
import { FILE_STAND_IN } from "./stand-in.js";
import { fitLines, readLines } from "./text-operations.js";
import type { Walk } from "./walk.js";

type Fields = Partial<Record<string, string>>;

const MOST_IGNORED_NAMED = 5;
const MISSING = "is needed for this call, but was not given";
const OPTIONAL_FIELDS = ["offset", "limit", "glob"];
const isFolderOperation = (op: FileOperation) => op === "search" || op === "list";
const isTextGiven = (op: FileOperation, { path }: Fields) => op === "parse" && path === undefined;

function problemWith(name: string, text: string | undefined, op: FileOperation): string | undefined {
  if (text === undefined)
    return OPTIONAL_FIELDS.includes(name) || op === "parse" || (name === "path" && isFolderOperation(op))
      ? undefined
      : MISSING;
  if (name === "offset" || name === "limit")
    return /^\d+$/.test(text) && (name === "offset" || text !== "0")
      ? undefined
      : "must be a whole number of lines, from 1";
  if (
    name === "path" &&
    (text.includes("\0") || (op === "write" ? /(?:^|[/\\])$/.test(text) : text === "" && !isFolderOperation(op)))
  )
    return "must be a file's path";
  return isWellFormed(text) ? undefined : NOT_UNICODE;
}

function renderFields({ op, fields }: FileExecutionPlan, input: RenderInput): Fields {
  const rendered: Fields = {};
  for (const [name, plan] of fields) {
    const value = renderValue(plan, input);
    rendered[name] =
      value === undefined || value === null
        ? undefined
        : typeof value === "object"
          ? JSON.stringify(value)
          : toText(value);
    const problem = problemWith(name, rendered[name], op);
    if (problem) input.problems.push({ path: blameFor(plan, input), text: problem });
  }
  if (op === "parse" && (rendered.path === undefined) === (rendered.content === undefined)) {
    const [path = [], ...others] = fields.map(([, plan]) => blameFor(plan, input));
    const text = others.length > 0 ? `or ${others.join()} must be given, and not both` : MISSING;
    input.problems.push({ path, text });
  }
  return rendered;
}

function extensionRule({ config }: CallContext): { allows(path: string): boolean; endings: string[] | undefined } {
  const endings = listSetting(config.allowed_extensions)?.map((ending) => ending.replace(/^\*?\.?/, ".").toLowerCase());
  return { endings, allows: (path) => endings?.some((ending) => path.toLowerCase().endsWith(ending)) ?? true };
}

/** Throws unless the policy and the toolset's settings allow the operation. Gives the real path. */
function admit(op: FileOperation, given: string, policy: PathPolicy, context: CallContext): string {
  if (op === "delete" && !context.host.resource(LOCAL_SETTINGS).allowDelete)
    throw new ToolFailure("blocked", "Deleting is off. It needs policy.filesystem.allow_delete.");
  const path = policy.admit(
    given,
    op === "read" || op === "parse" || isFolderOperation(op) ? "read" : "write",
    op !== "delete",
  );
  const { allows, endings } = extensionRule(context);
  if (!isFolderOperation(op) && !allows(path))
    throw new ToolFailure(
      "blocked",
      `${given} is refused: allowed_extensions holds only ${endings?.join(", ") || "nothing"}.`,
    );
  if (op === "delete" && policy.allowed.includes(path) && lstatSync(path).isDirectory())
    throw new ToolFailure("blocked", `${given} is one of the allowed paths itself.`);
  return path;
}

/** Says what Git's rules kept it from, so that no match is not taken for no such text. */
async function search(walk: Walk, pattern: string, { host, secrets }: CallContext): Promise<unknown> {
  const ignored: string[] = [];
  const onIgnored = (path: string) => ignored.push(path);
  const found = await searchFiles({ ...walk, onIgnored }, pattern, host.resource(LOCAL_SETTINGS).maxFileBytes, secrets);
  if (ignored.length === 0) return found;
  const names = ignored.slice(0, MOST_IGNORED_NAMED).map((path) => walk.policy.shown(path));
  const more = ignored.length > names.length ? ` and ${ignored.length - names.length} more` : "";
  return { ...found, not_searched: `Git ignores ${names.join(", ")}${more}. To search one, give it as the path.` };
}

async function perform(
  { op, output }: FileExecutionPlan,
  fields: Fields,
  policy: PathPolicy,
  context: CallContext,
): Promise<unknown> {
  const {
    path: given = ".",
    offset,
    limit,
    content = "",
    old = "",
    new: replacement = "",
    pattern = "",
    glob,
  } = fields;
  const { host, control, secrets } = context;
  const { maxFileBytes } = host.resource(LOCAL_SETTINGS);
  if (isTextGiven(op, fields)) return parseText(content, output?.format, context);
  const path = admit(op, given, policy, context);
  if (op === "parse") return parseFile(path, given, output?.format, context);
  const shown = policy.shown(path);
  if (isFolderOperation(op)) {
    const walk = { root: path, glob, policy, control, allows: extensionRule(context).allows };
    return op === "list" ? listFolder(walk) : search(walk, pattern, context);
  }
  if (op === "read") {
    const { text } = readTextFile(path, maxFileBytes, given);
    if (isDataFormat(output?.format)) return readBody(Buffer.from(text), "", output.format, "", context);
    const first = Math.max(1, Number(offset ?? 1));
    // A range is redacted before it is cut, which could halve a secret. A whole file reaches a next step as it is.
    const isWhole = first === 1 && limit === undefined;
    const result = readLines(isWhole ? text : secrets.redactText(text), first, Number(limit ?? Infinity));
    context.notes.fit = (data, budget) => fitLines(data, first, result.total_lines, budget);
    return result;
  }
  const target = { path, given };
  if (op === "delete") {
    await remove(target, context);
    return { path: shown, deleted: true };
  }
  const bytes = await (op === "patch" ? patch(target, old, replacement, context) : write(target, content, context));
  return { path: shown, bytes };
}

export const prepareFile: Executor<FileExecutionPlan> = (plan, context) =>
  withComputed(plan, context, (input) => {
    const fields = renderFields(plan, input);
    const { path: given = "." } = fields;
    const refuse = (thrown: unknown) => fileFailure(thrown, given);
    const admitted = () => {
      const template = plan.fields.find(([name]) => name === "path")?.[1];
      if (template) checkStaysInFolder(given, template, input);
      try {
        return admit(plan.op, given, new PathPolicy(context.host), context);
      } catch (thrown) {
        throw refuse(thrown);
      }
    };
    const standIn = context.host.resource(FILE_STAND_IN);
    if (standIn) return { run: async () => shapeOutput(plan.output, { body: standIn() }, context) };
    // Nobody is asked to approve what the policy refuses. It is judged again afterwards, as links may have changed.
    const path =
      context.isRefused || context.problems.length > 0 || isTextGiven(plan.op, fields) ? undefined : admitted();
    return {
      preview: () => ({ type: "file", op: plan.op, ...fields, path }),
      async run() {
        const work = async () => {
          try {
            return await perform(plan, fields, new PathPolicy(context.host), context);
          } catch (thrown) {
            throw refuse(thrown);
          }
        };
        const body = await (context.host.onTrace ? traced(context, { type: "file", name: plan.op }, work) : work());
        return shapeOutput(plan.output, { body }, context);
      },
    };
  });
