// Reads and writes what an import keeps in a project.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterInterruption, isWritten, type Project, type ProjectUpdate } from "../../importing/project-update.js";
import { PENDING_FILE, printRecord, RECORD_FILE, readRecord } from "../../importing/record.js";
import { TOOLSET_FILES } from "../../project/analyze.js";
import { encodeLike } from "../../source/encode.js";
import type { FileKind } from "../../validate/meta-schemas.js";
import { schemaComment } from "../editor-schemas.js";
import { readProjectFiles } from "../project-files.js";
import { UserError } from "../terminal.js";
import { holds, removeLeftovers, writeAtomically } from "../write-files.js";

export const FOLDER_NAME = /^(?!all$)[A-Za-z0-9][\w-]{0,31}$/i;

export function readProject(directory: string, folder: string): Project {
  const { sources, problems } = readProjectFiles(directory);
  // A file that cannot be read would pass for a missing one, and be replaced.
  const unreadable = problems.find(({ code }) => code === "unreadable_file");
  if (unreadable) throw new UserError(`${unreadable.file}: ${unreadable.message} Nothing was written.`);
  const [record, pending] = [RECORD_FILE, PENDING_FILE].map((file) => {
    const path = join(directory, folder, file);
    return existsSync(path) ? readFileSync(path) : undefined;
  });
  const project = { sources, record: readRecord(record, `${folder}/${RECORD_FILE}`) };
  return pending ? afterInterruption(project, readRecord(pending, `${folder}/${PENDING_FILE}`), folder) : project;
}

export function writeImport(
  { files, record }: Pick<ProjectUpdate, "files" | "record">,
  project: Project,
  directory: string,
  folder: string,
): void {
  const comments = new Map<FileKind, string>();
  const contents = files.filter(isWritten).map(({ path, kind, text }): [string, string | Uint8Array] => {
    const original = project.sources[path];
    if (kind === "toolsets" && original) return [join(directory, path), encodeLike(original, text)];
    if (!comments.has(kind)) comments.set(kind, schemaComment(directory, path, kind));
    return [join(directory, path), comments.get(kind) + text];
  });
  const [recordPath, pendingPath] = [join(directory, folder, RECORD_FILE), join(directory, folder, PENDING_FILE)];
  removeLeftovers(join(directory, folder), (name) => /\.(?:yaml|json)$/.test(name));
  removeLeftovers(directory, (name) => TOOLSET_FILES.includes(name));
  // What an interrupted import wrote is put on record first, in case this one is interrupted too.
  if (existsSync(pendingPath)) writeAtomically([[recordPath, printRecord(project.record)]]);
  const text = printRecord(record);
  if (contents.length > 0 || !holds(recordPath, text))
    writeAtomically([[pendingPath, text], ...contents, [recordPath, text]]);
  rmSync(pendingPath, { force: true });
}
