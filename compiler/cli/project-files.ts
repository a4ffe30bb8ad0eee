import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { arrange, type Diagnostic } from "../diagnostics/diagnostic.js";
import { diagnose } from "../diagnostics/reporter.js";
import { wholeFile } from "../diagnostics/source-file.js";
import type { Target } from "../link/targets/names.js";
import { type Analysis, analyze, type FileCache, isDefinitionPath, TOOLSET_FILES } from "../project/analyze.js";
import { SOURCE_LIMITS } from "../source/limits.js";
import { causeOf } from "./file-errors.js";

export interface ProjectFiles<Content = Uint8Array> {
  sources: Record<string, Content>;
  /** The folders that were searched, for watching. */
  folders: string[];
  problems: Diagnostic[];
}

/** Reads one byte past the limit at most, which is enough for the compiler to refuse the file. */
function readCapped(path: string): Uint8Array {
  const descriptor = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(Math.min(fstatSync(descriptor).size, SOURCE_LIMITS.fileBytes + 1));
    return bytes.subarray(0, readSync(descriptor, bytes));
  } finally {
    closeSync(descriptor);
  }
}

/** Where a project's files are: on disk, or in a commit. Paths are absolute, and links are followed. */
export interface FileTree<Content> {
  exists(path: string): boolean;
  realPath(folder: string): string;
  /** A link that leads nowhere counts as a file, which cannot be read. */
  list(folder: string): { name: string; kind(): "folder" | "file" | "other" }[];
  read(path: string): Content;
}

export const DISK: FileTree<Uint8Array> = {
  exists: existsSync,
  realPath: (folder) => realpathSync(folder),
  list: (folder) =>
    readdirSync(folder, { withFileTypes: true }).map((entry) => ({
      name: entry.name,
      kind() {
        const target = entry.isSymbolicLink() ? statSync(join(folder, entry.name), { throwIfNoEntry: false }) : entry;
        return target?.isDirectory() ? "folder" : !target || target.isFile() ? "file" : "other";
      },
    })),
  read: readCapped,
};

export const readProjectFiles = (directory: string): ProjectFiles => findProjectFiles(directory, DISK);

export function findProjectFiles<Content>(directory: string, tree: FileTree<Content>): ProjectFiles<Content> {
  const files: ProjectFiles<Content> = { sources: {}, folders: [], problems: [] };
  const visited = new Set<string>();
  const attempt = (path: string, action: (absolute: string) => void) => {
    try {
      action(join(directory, path));
    } catch (thrown) {
      files.problems.push(
        diagnose(
          "unreadable_file",
          wholeFile(path),
          `This cannot be read: ${causeOf(thrown)}.`,
          "Check its permissions and, if it is a link, its target.",
        ),
      );
    }
  };
  const read = (path: string) => attempt(path, (absolute) => (files.sources[path] = tree.read(absolute)));
  const search = (folder: string) =>
    attempt(folder, (absolute) => {
      // Links may lead in a circle.
      const real = tree.realPath(absolute);
      if (visited.has(real)) return;
      visited.add(real);
      files.folders.push(absolute);
      // Hidden files are editors' and archivers' leftovers, such as ._tool.yaml.
      for (const entry of tree.list(absolute).filter(({ name }) => !name.startsWith("."))) {
        const path = `${folder}/${entry.name}`;
        const kind = entry.kind();
        if (kind === "folder") search(path);
        else if (kind === "file" && isDefinitionPath(path)) read(path);
      }
    });

  if (tree.exists(join(directory, "definitions"))) search("definitions");
  else
    files.problems.push(
      diagnose(
        "no_definitions",
        wholeFile("definitions"),
        "The project has no definitions/ folder.",
        'Run "hermes-compile init" to start a project, or name the project\'s folder with -C.',
      ),
    );
  for (const path of TOOLSET_FILES) if (tree.exists(join(directory, path))) read(path);
  return files;
}

export function analyzeFiles({ sources, problems }: ProjectFiles, cache?: FileCache, targets?: Target[]): Analysis {
  const analysis = analyze(sources, cache, targets);
  return problems.length === 0 ? analysis : { diagnostics: arrange([...problems, ...analysis.diagnostics]) };
}
