// What may be typed at a place: a key, a parameter, or a field of the reply.
import { fieldsAt } from "../../link/replies/fields-at.js";
import { replay } from "../../testing/trial.js";
import type { Calls } from "./calls.js";
import { harmlessTestsOf } from "./file-tests.js";
import { parametersOf } from "./form.js";
import { completeKeys, placeOf } from "./key-completion.js";
import type { Completions, InputOf } from "./protocol.js";
import { type Subject, subjectOf, valuesIn } from "./subject.js";
import { fileOf, type UsableProject } from "./usable-project.js";
import type { Workspace } from "./workspace.js";

const READS_REPLY = ["transform", "error_when", "error_message"];

function toolIn({ written }: UsableProject, { path, tool }: InputOf<"complete">) {
  const own = written.filter((other) => fileOf(other) === path);
  return own.find(({ plan }) => plan.name === tool) ?? own[0];
}

/** Half-typed text seldom compiles, so the tests are those of the saved file. */
async function subjectOfTests(workspace: Workspace, input: InputOf<"complete">): Promise<Subject | undefined> {
  const saved = workspace.compile();
  const tool = toolIn(saved, input);
  const test =
    tool &&
    saved.tools.has(tool.plan.name) &&
    harmlessTestsOf(workspace, tool, saved.project).find(({ error }) => !error);
  if (!test) return undefined;
  const kept = { ...test, tool: tool.plan.name };
  return subjectOf({ kept, ...(await replay(kept, saved.project, workspace.open)) }, saved.project, workspace.open);
}

function completeParameters(
  workspace: Workspace,
  input: InputOf<"complete">,
  lineStart: number,
): Completions["options"] {
  const { path, text, offset } = input;
  // The line that is being typed may be all that keeps the file from being read.
  const withoutLine = text.slice(0, lineStart) + text.slice(offset).replace(/^.*/, "");
  const tool =
    toolIn(workspace.compile({ path, text }), input) ?? toolIn(workspace.compile({ path, text: withoutLine }), input);
  return (tool ? parametersOf(tool) : []).map(({ name, description }) => ({
    label: name,
    type: "variable",
    info: description,
  }));
}

/** The expression so far, without YAML's own marks and of the same length from its end. */
function expressionIn(before: string, key: string): string {
  const value = before.slice(before.lastIndexOf(`${key}:`) + key.length + 1).trimStart();
  return value.startsWith('"') ? value.slice(1).replaceAll('\\"', ' "') : value.replace(/^(?:'|[|>].*)/, "");
}

export async function complete(calls: Calls, input: InputOf<"complete">): Promise<Completions> {
  const { workspace } = calls;
  const before = input.text.slice(0, input.offset);
  const lineStart = before.lastIndexOf("\n") + 1;
  let from = before.length;
  while (/\w/.test(before[from - 1] ?? "")) from--;
  const line = before.slice(lineStart, from);
  const { keys, valueKey } = placeOf(before);
  const expressionKey = [...keys, valueKey].find((key) => READS_REPLY.includes(key ?? ""));
  if (line.endsWith("$args.") || (!expressionKey && line.lastIndexOf("{{") > line.lastIndexOf("}}")))
    return { from, options: completeParameters(workspace, input, lineStart) };
  if (!expressionKey) return { from, options: /(?:^|\s)#/.test(line) ? [] : completeKeys(input.path, before) };

  const subject = calls.find(input.call)?.subject ?? (await subjectOfTests(workspace, input));
  // `error_when` sees a whole page, of which only the items are at hand.
  if (!subject || (subject.isItem && expressionKey !== "transform")) return { from, options: [] };
  const source = expressionIn(before, expressionKey);
  const found = fieldsAt(source, source.length, valuesIn(subject));
  return {
    from: before.length - (source.length - found.from),
    options: found.fields.map(({ text, type }) => ({ label: text, type: "property", detail: type })),
  };
}
