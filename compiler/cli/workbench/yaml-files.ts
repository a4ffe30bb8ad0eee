// The only files that the workbench reads out or writes.
import { createHash } from "node:crypto";
import { lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { describeBytes } from "../../../runtime/core/quantities.js";
import { diagnose } from "../../diagnostics/reporter.js";
import { wholeFile } from "../../diagnostics/source-file.js";
import { isDefinitionPath, TOOLSET_FILES } from "../../project/analyze.js";
import { decodeFile } from "../../source/decode.js";
import { encodeLike } from "../../source/encode.js";
import { SOURCE_LIMITS } from "../../source/limits.js";
import type { ProjectFiles } from "../project-files.js";
import { UserError } from "../terminal.js";
import { writeAtomically } from "../write-files.js";
import type { FileContent, InputOf, OutputOf } from "./protocol.js";

export const versionOf = (content: string | Uint8Array) =>
  createHash("sha256").update(content).digest("hex").slice(0, 16);

function isYamlPath(path: string): boolean {
  const isPlain = path.split("/").every((name) => /^[^.\\\0][^\\\0]*$/.test(name));
  return isPlain && (isDefinitionPath(path) || TOOLSET_FILES.includes(path));
}

/** Whether it is the project's YAML both by its name and by where its links lead. It need not exist yet. */
function isProjectYaml(directory: string, path: string): boolean {
  if (!isYamlPath(path)) return false;
  const absolute = join(directory, path);
  try {
    let existing = absolute;
    while (!lstatSync(existing, { throwIfNoEntry: false })) existing = dirname(existing);
    const real = join(realpathSync.native(existing), relative(existing, absolute));
    return isYamlPath(relative(realpathSync.native(directory), real).replaceAll(sep, "/"));
  } catch {
    // A link that leads nowhere, or in a circle.
    return false;
  }
}

export function checkPath(directory: string, path: string): void {
  if (!isProjectYaml(directory, path))
    throw new UserError(
      "The workbench opens only toolsets.yaml and the YAML under definitions/, and follows no link out of them.",
    );
}

/** Without what a link brings in from elsewhere, which a diagnostic would quote. An empty folder is no problem here. */
export function confined(directory: string, { sources, folders, problems }: ProjectFiles): ProjectFiles {
  const outside = new Set(Object.keys(sources).filter((path) => !isProjectYaml(directory, path)));
  const leftOut = [...outside].map((path) =>
    diagnose(
      "unreadable_file",
      wholeFile(path),
      "A link leads from here out of the project's YAML, so the workbench leaves this out.",
      "The other commands do read it. To work on it here, put the file itself under definitions/.",
    ),
  );
  return {
    sources: Object.fromEntries(Object.entries(sources).filter(([path]) => !outside.has(path))),
    folders,
    problems: [...problems.filter(({ code }) => code !== "no_definitions"), ...leftOut],
  };
}

const tooLarge = (path: string) =>
  new UserError(
    `${path} is over the limit of ${describeBytes(SOURCE_LIMITS.fileBytes)} for a file. Split or shorten it.`,
  );

function readBytes(directory: string, path: string): Buffer | undefined {
  checkPath(directory, path);
  const found = statSync(join(directory, path), { throwIfNoEntry: false });
  if (!found) return undefined;
  if (!found.isFile()) throw new UserError(`${path} is not a file.`);
  if (found.size > SOURCE_LIMITS.fileBytes) throw tooLarge(path);
  return readFileSync(join(directory, path));
}

const contentOf = (bytes: Buffer | undefined): FileContent | null =>
  bytes ? { text: decodeFile(bytes).text, version: versionOf(bytes) } : null;

export const readYamlFile = (directory: string, path: string) => contentOf(readBytes(directory, path));

/** Writes the text as it is, in the file's own encoding and line breaks, unless the file has changed since `base`. */
export function saveYamlFile(directory: string, { path, text, base }: InputOf<"save">): OutputOf<"save"> {
  const present = readBytes(directory, path);
  if ((present ? versionOf(present) : null) !== base) return { saved: false, file: contentOf(present) };
  const bytes = encodeLike(present ?? "", decodeFile(text).text);
  if (bytes.length > SOURCE_LIMITS.fileBytes) throw tooLarge(path);
  writeAtomically([[join(directory, path), bytes]]);
  return { saved: true, file: contentOf(bytes) };
}
