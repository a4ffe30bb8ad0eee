// The commands refuse a project with an error. While someone edits, what is not broken has to go on working.
import { posix } from "node:path";
import type { ProjectPlan } from "../../../runtime/plan/project.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import type { LoweredTool } from "../../lower/tool.js";
import { analyze, type FileCache, TOOLSET_FILES } from "../../project/analyze.js";
import { isServicePath, type Sources } from "../../project/definition-tree.js";
import type { ProjectFiles } from "../project-files.js";
import { UserError } from "../terminal.js";

export interface UsableProject {
  project: ProjectPlan;
  /** Those of `project`. */
  tools: ReadonlyMap<string, LoweredTool>;
  /** Those with errors too. */
  written: LoweredTool[];
  diagnostics: Diagnostic[];
  /** toolsets.yaml has an error, so its policy, pins and disabled toolsets are not in `project`. */
  lacksLayout: boolean;
}

export const fileOf = (tool: LoweredTool) => tool.place.file.path;

/** Whether a service's settings reach a file. */
export const serves = (service: string, path: string) =>
  isServicePath(service) && path.startsWith(`${posix.dirname(service)}/`);

/** Those with an error, and those under a service that has one. */
function brokenFiles(diagnostics: Diagnostic[]): (path: string) => boolean {
  const broken = new Set(diagnostics.filter(({ severity }) => severity === "error").map(({ file }) => file));
  const services = [...broken].filter(isServicePath);
  return (path) => broken.has(path) || services.some((service) => serves(service, path));
}

export function usableProject({ sources, problems }: ProjectFiles, cache: FileCache): UsableProject {
  const analysis = analyze(sources, cache);
  const { project, tools } = analysis.partial ?? (analysis as Required<typeof analysis>);
  const diagnostics = [...problems, ...analysis.diagnostics];
  const isBroken = brokenFiles(diagnostics);
  const sound = new Map([...tools].filter(([, tool]) => !tool.broken && !isBroken(fileOf(tool))));
  const lacksLayout = TOOLSET_FILES.some(isBroken);
  return {
    project: { tools: project.tools.filter(({ name }) => sound.has(name)), layout: lacksLayout ? {} : project.layout },
    tools: sound,
    written: [...tools.values()],
    diagnostics,
    lacksLayout,
  };
}

export function soundTool({ tools }: UsableProject, path: string, name: string): LoweredTool {
  const tool = tools.get(name);
  if (!tool || fileOf(tool) !== path)
    throw new UserError(`${name} has errors, or is no longer in this file. Fix that first.`);
  return tool;
}

/** Sources that compile: without the broken files, nor those that cannot do without them. */
export function withoutBrokenFiles(sources: Sources, cache: FileCache): Sources {
  const isBroken = brokenFiles(analyze(sources, cache).diagnostics);
  const sound = Object.entries(sources).filter(([path]) => !isBroken(path));
  return sound.length === Object.keys(sources).length ? sources : withoutBrokenFiles(Object.fromEntries(sound), cache);
}
