// The changes that the page asks for. Each gives text, and none writes a file.
import { counted } from "../../../runtime/core/quantities.js";
import { ImportError } from "../../importing/errors.js";
import { withTransform } from "../../testing/edit-project.js";
import { testFromTrial } from "../../testing/new-test.js";
import { projectEnvironment } from "../env-file.js";
import { UserError } from "../terminal.js";
import type { Calls } from "./calls.js";
import { pickedTransform } from "./picked-transform.js";
import type { InputOf, OutputOf } from "./protocol.js";
import { valuesIn } from "./subject.js";
import { soundTool } from "./usable-project.js";
import type { Workspace } from "./workspace.js";
import { checkPath } from "./yaml-files.js";

const sentence = (clause: string) =>
  `${clause.replace(/^[a-z]+ /, (word) => word[0]?.toUpperCase() + word.slice(1)).replace(/\.$/, "")}.`;

export function pick(calls: Calls, input: InputOf<"pick">): OutputOf<"pick"> {
  const { workspace } = calls;
  const { subject } = calls.get(input.call);
  if (!subject) throw new UserError("This call has no reply to pick from.");
  const { plan } = soundTool(workspace.compile(input), input.path, input.tool);
  const fields = subject.isItem ? input.fields.map((field) => field.slice(1)) : input.fields;
  const transform = input.restored ?? pickedTransform(fields, valuesIn(subject));
  const edited = withTransform(workspace.soundSources(input, "fewest"), input.tool, transform);
  if ("errors" in edited)
    throw new UserError(
      `${edited.errors[0]?.message ?? "The transform cannot be set here."} It would have been: ${transform}`,
    );
  return { text: edited.text, transform, replaced: plan.executions[0]?.output?.transform?.jsonata };
}

export async function addTest(calls: Calls, input: InputOf<"addTest">): Promise<OutputOf<"addTest">> {
  const { workspace } = calls;
  const { trial } = calls.get(input.call);
  soundTool(workspace.compile(input), input.path, input.tool);
  const sources = workspace.soundSources(input, "all");
  const made = await testFromTrial({ ...trial, kept: { ...trial.kept, tool: input.tool } }, sources, workspace.open);
  if (typeof made === "string") throw new UserError(`No test was added: ${made.replace(/\.$/, "")}.`);
  if (made.isUnapproved)
    throw new UserError(
      `No test was added, as it would approve a transform that seems broken. ${[...made.warnings, ...made.emptyMatches][0]?.message ?? "The result says why."}`,
    );
  const redacted = made.redacted.length > 0 ? ` (${counted(made.redacted.length, "field")} redacted)` : "";
  return {
    text: made.text,
    note: `Saved the tool and its test "${made.name}"${redacted}. Read it before you commit it: it holds real data.`,
  };
}

export async function start(workspace: Workspace, { name, curl, taken }: InputOf<"start">): Promise<OutputOf<"start">> {
  const { importCurl } = await import("../../curl/import-curl.js");
  try {
    const { path, text, notes, variables } = importCurl(curl, name, workspace.files.sources);
    checkPath(workspace.flags.directory, path);
    if (taken.includes(path))
      throw new UserError(`${path} is open with unsaved edits. Choose another name, or discard them.`);
    const env = projectEnvironment(workspace.flags);
    for (const { name, value } of variables) if (value) workspace.credentials.hold(name, value, env);
    const unset = variables.filter(({ name, value }) => !value && !env[name]);
    return {
      path,
      text,
      notes: [
        ...notes.map(sentence),
        ...unset.map(({ name }) => `The command holds no value for ${name}. Set it in .env.`),
      ],
    };
  } catch (thrown) {
    throw thrown instanceof ImportError ? new UserError(thrown.message) : thrown;
  }
}
