// The operations that change a file. Each holds the file's lock, so that no process undoes another's edit.

import { lstatSync, rmdirSync, unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { CallContext } from "../../context/call-context.js";
import { withFileLock } from "../../local/file-lock.js";
import { LOCAL_SETTINGS } from "../../local/settings.js";
import {
  checkSize,
  ensureFolder,
  readBytes,
  readTextFile,
  scratchName,
  withFolder,
  writeBytes,
} from "../../local/storage.js";
import { decodeTextFile } from "../../local/text-file.js";
import { REDACTED } from "../../result/redaction.js";
import { patchFile, unchanged } from "./patch.js";

/** A file that the policy has admitted. */
export interface Target {
  path: string;
  /** As the caller wrote it. */
  given: string;
}

/** The lock lies beside the file, the one place that all who edit it have in common. */
function whileLocked<Result>(path: string, { control }: CallContext, work: () => Result): Promise<Result> {
  // Throws if there is no such folder, which the lock would make.
  lstatSync(dirname(path));
  return withFileLock(join(dirname(path), scratchName(path, "lock")), work, control.signal);
}

const markersIn = (text: string) => text.split(REDACTED).length - 1;

/** A model reads each secret as a marker, and may copy that. So an edit may keep markers, but not add any. */
function checkAddsNoMarker(before: string, after: string, given: string, { args, secrets }: CallContext): void {
  if (markersIn(after) <= markersIn(before) || secrets.isEmpty || !holdsMarker(args)) return;
  throw unchanged(
    given,
    `${REDACTED} in the new text stands for a secret that you were not shown, and writing it would not write the secret. Leave that part out. If you mean that very word, write [redactedX] and then patch "dX]" to "d]".`,
  );
}

/** A marker that no argument holds is the author's own. */
function holdsMarker(value: unknown): boolean {
  if (typeof value === "string") return value.includes(REDACTED);
  return typeof value === "object" && value !== null && Object.entries(value).flat().some(holdsMarker);
}

function checkKeepsSecrets({ path, given }: Target, content: string, context: CallContext): void {
  if (!content.includes(REDACTED)) return;
  const isFile = lstatSync(path, { throwIfNoEntry: false })?.isFile();
  const before =
    (isFile && decodeTextFile(readBytes(path, context.host.resource(LOCAL_SETTINGS).maxFileBytes, given))?.text) || "";
  if (context.secrets.occurIn(before))
    throw unchanged(
      given,
      `it holds a secret, which the new text has as ${REDACTED}. Patch only the lines that change.`,
    );
  checkAddsNoMarker(before, content, given, context);
}

/** Gives the file's new size. */
export function write(target: Target, content: string, context: CallContext): Promise<number> {
  const { path, given } = target;
  const bytes = Buffer.from(content);
  // A write that is refused makes no folder.
  checkSize(bytes.length, context.host.resource(LOCAL_SETTINGS).maxFileBytes, given);
  checkKeepsSecrets(target, content, context);
  ensureFolder(dirname(path));
  return whileLocked(path, context, () => {
    writeBytes(path, bytes, given);
    return bytes.length;
  });
}

/** Gives the file's new size. */
export function patch({ path, given }: Target, old: string, replacement: string, context: CallContext) {
  const { maxFileBytes } = context.host.resource(LOCAL_SETTINGS);
  return whileLocked(path, context, () => {
    const file = readTextFile(path, maxFileBytes, given);
    const bytes = patchFile(file, old, replacement, given);
    if (!bytes && old.includes(REDACTED) && context.secrets.occurIn(file.text))
      throw unchanged(given, `${REDACTED} stands for a secret in it. Patch the text on either side of that.`);
    if (!bytes)
      throw unchanged(
        given,
        "the old text is not in it. Read it again, and copy the text exactly, with its indentation.",
      );
    checkAddsNoMarker(old, replacement, given, context);
    checkSize(bytes.length, maxFileBytes, given);
    writeBytes(path, bytes, given);
    return bytes.length;
  });
}

export function remove({ path }: Target, context: CallContext): Promise<void> {
  return whileLocked(path, context, () =>
    withFolder(dirname(path), (folder) =>
      (lstatSync(path).isDirectory() ? rmdirSync : unlinkSync)(join(folder, basename(path))),
    ),
  );
}
