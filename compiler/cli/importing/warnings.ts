// What an import did that the user might not expect.
import { posix } from "node:path";
import type { Environment } from "../../../runtime/core/api.js";
import { readVariable } from "../../../runtime/core/environment.js";
import type { Definitions } from "../../importing/definitions.js";
import { isWritten, type Project, type ProjectUpdate } from "../../importing/project-update.js";
import { oneLine } from "../../importing/prose.js";
import { isServicePath } from "../../project/definition-tree.js";

const UNDESCRIBED =
  "the document gives no description, so a model has only the method and path to choose by. Write one in each tool that you use";

export const some = (names: string[]) =>
  names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");

/** One line for each kind of note, with the tools that it is about. */
export function toolWarnings(
  { tools, skipped, files, record }: ProjectUpdate,
  dangling: ReadonlySet<string>,
): string[] {
  const byNote = new Map<string, string[]>();
  const written = new Set(files.filter(isWritten).map(({ path }) => posix.basename(path, ".yaml")));
  for (const { notes, plan, key } of tools) {
    const isUndescribed =
      !record.listed.has(key) && plan.description.replace(/^Deprecated\. /, "") === key && written.has(plan.name);
    for (const note of isUndescribed ? [...notes, UNDESCRIBED] : notes)
      byNote.set(note, [...(byNote.get(note) ?? []), plan.name]);
  }
  const harmless = [...dangling].filter((message) => !skipped.some(({ reason }) => reason === message));
  return [
    ...[...byNote].map(([note, names]) => `${some(names)}: ${note}.`),
    ...harmless.slice(0, 10).map((message) => `${message}; no imported request needs it.`),
  ].map(oneLine);
}

export function outerServiceWarning({ sources }: Project): string | undefined {
  const outer = Object.keys(sources).find((path) => isServicePath(path) && posix.dirname(path) === "definitions");
  return (
    outer &&
    `${outer} applies to the new tools too, with any credentials in it. Move it into a folder with the tools that it is for.`
  );
}

/** Credentials that would reach the new tools though they were meant for others, or the lack of any. */
export function credentialWarnings(
  project: Project,
  { variables, demo }: Definitions,
  { folder, env, isNamedByUser }: { folder: string; env: Environment; isNamedByUser: boolean },
): string[] {
  const credentials = variables
    .filter(({ name, isSetting }) => !isSetting && !name.endsWith("_URL"))
    .map(({ name }) => name);
  const address = variables.find(({ name }) => name.endsWith("_BASE_URL"));
  const unset = variables
    .filter(({ name, isSetting, required }) => isSetting && required && !readVariable(env, name))
    .map(({ name }) => name);
  const isFirst = project.record.files.size === 0;
  // The document's title named these variables, and its servers get them.
  const alreadySet = isFirst && !isNamedByUser ? credentials.filter((name) => readVariable(env, name)) : [];
  return [
    outerServiceWarning(project),
    demo &&
      credentials.length > 0 &&
      address &&
      !readVariable(env, address.name) &&
      `The document's server, ${demo}, is a demo that others run. Set ${address.name} to your own server, which will get ${some(credentials)}.`,
    unset.length > 0 && `Set ${some(unset)}: the tools that need it are not offered until you do.`,
    alreadySet.length > 0 &&
      `The new tools will send ${some(alreadySet)}, which you have already set, to the document's server. If that is another service's credential, choose another prefix with --name.`,
    isFirst &&
      credentials.length === 0 &&
      `The document names no credentials. If the API needs them, add "auth" to ${folder}/_service.yaml.`,
  ].filter((warning) => typeof warning === "string");
}
