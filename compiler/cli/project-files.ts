import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { arrange, type Diagnostic } from "../diagnostics/diagnostic.js";
import { diagnose } from "../diagnostics/reporter.js";
import { wholeFile } from "../diagnostics/source-file.js";
import type { Target } from "../link/targets/names.js";
import { type Analysis, analyze, type FileCache, isDefinitionPath, TOOLSET_FILES } from "../project/analyze.js";
import { SOURCE_LIMITS } from "../source/limits.js";
import { causeOf } from "./file-errors.js";

export interface ProjectFiles {
  sources: Record<string, Uint8Array>;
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

export function readProjectFiles(directory: string): ProjectFiles {
  const files: ProjectFiles = { sources: {}, folders: [], problems: [] };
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
  const read = (path: string) => attempt(path, (absolute) => (files.sources[path] = readCapped(absolute)));
  const search = (folder: string) =>
    attempt(folder, (absolute) => {
      // Links may lead in a circle.
      const real = realpathSync(absolute);
      if (visited.has(real)) return;
      visited.add(real);
      files.folders.push(absolute);
      // Hidden files are editors' and archivers' leftovers, such as ._tool.yaml.
      for (const entry of readdirSync(absolute, { withFileTypes: true }).filter(({ name }) => !name.startsWith("."))) {
        const path = `${folder}/${entry.name}`;
        const target = entry.isSymbolicLink() ? statSync(join(directory, path), { throwIfNoEntry: false }) : entry;
        if (target?.isDirectory()) search(path);
        else if (isDefinitionPath(path) && (!target || target.isFile())) read(path);
      }
    });

  if (existsSync(join(directory, "definitions"))) search("definitions");
  else
    files.problems.push(
      diagnose(
        "no_definitions",
        wholeFile("definitions"),
        "The project has no definitions/ folder.",
        'Run "hermes-compile init" to start a project, or name the project\'s folder with -C.',
      ),
    );
  for (const path of TOOLSET_FILES) if (existsSync(join(directory, path))) read(path);
  return files;
}

export function analyzeFiles({ sources, problems }: ProjectFiles, cache?: FileCache, targets?: Target[]): Analysis {
  const analysis = analyze(sources, cache, targets);
  return problems.length === 0 ? analysis : { diagnostics: arrange([...problems, ...analysis.diagnostics]) };
}
