// Compiles the files under definitions/, each with the services of the folders above it.

import { posix } from "node:path";
import { Reporter } from "../diagnostics/reporter.js";
import { wholeFile } from "../diagnostics/source-file.js";
import { NO_DECLARED_CONTEXT } from "../lower/context/tool-context.js";
import { mergeServices } from "../lower/service.js";
import type { Mapping } from "../source/nodes.js";
import { readYaml } from "../source/read-yaml.js";
import { validateDocument } from "../validate/validate.js";
import { compileDefinitionFile, type DefinitionFile, valuesOf } from "./definition-file.js";
import { withFaces } from "./faces.js";

export type Content = string | Uint8Array;
export type Sources = Readonly<Record<string, Content>>;

interface CompiledFile extends DefinitionFile {
  /** For a service: its settings, merged over those above it. */
  settings?: Mapping;
}

/** Lets a rebuild skip each file whose text, services and declared context have not changed. */
export type FileCache = Map<
  string,
  { content: Content; service: Mapping | undefined; context: string; compiled: CompiledFile }
>;

export function isDefinitionPath(path: string): boolean {
  return /^definitions\/.*\.ya?ml$/is.test(path);
}

export function isServicePath(path: string): boolean {
  return /\/_service\.ya?ml$/i.test(path);
}

function compileServiceFile(path: string, content: Content, above: Mapping | undefined): CompiledFile {
  const reporter = new Reporter();
  const { report, diagnostics } = reporter;
  const {
    file,
    documents: [written, extra],
  } = readYaml(path, content, report);
  if (extra)
    report(
      "invalid_value",
      extra,
      "A service is one document, and this is a second.",
      'Remove the "---" above it, or move tools to files of their own.',
    );
  const own: Mapping = (written && validateDocument(written, "service", report)) ?? {
    kind: "map",
    entries: new Map(),
    file,
    start: 0,
    end: 0,
  };
  const settings = { ...mergeServices(above, own, written), damaged: reporter.errorCount > 0 || above?.damaged };
  return {
    tools: [],
    presumed: { tools: [], toolsets: settings.damaged ? valuesOf("toolset", file.text) : [] },
    diagnostics,
    settings,
  };
}

function duplicateService(path: string, first: string): CompiledFile {
  const { report, diagnostics } = new Reporter();
  report(
    "duplicate_file",
    wholeFile(path),
    `This folder already has ${posix.basename(first)}.`,
    "Move everything into one of them.",
  );
  return { tools: [], presumed: { tools: [], toolsets: [] }, diagnostics };
}

function sameContent(a: Content, b: Content): boolean {
  return a === b || (typeof a !== "string" && typeof b !== "string" && Buffer.compare(a, b) === 0);
}

export function compileFiles(sources: Sources, cache?: FileCache, declared = NO_DECLARED_CONTEXT): DefinitionFile[] {
  const context = JSON.stringify(declared);
  for (const path of cache?.keys() ?? []) if (!Object.hasOwn(sources, path)) cache?.delete(path);
  const services = new Map<string, { path: string; settings: Mapping | undefined }>();
  const serviceAbove = (path: string): Mapping | undefined => {
    const folder = path.slice(0, Math.max(0, path.lastIndexOf("/")));
    return folder === "" ? undefined : (services.get(folder)?.settings ?? serviceAbove(folder));
  };
  const compileOnce = (path: string, compile: typeof compileDefinitionFile): CompiledFile => {
    const [content, service, cached] = [sources[path] as Content, serviceAbove(path), cache?.get(path)];
    if (cached?.context === context && cached.service === service && sameContent(cached.content, content))
      return cached.compiled;
    const compiled = compile(path, content, service, declared);
    cache?.set(path, { content, service, context, compiled });
    return compiled;
  };

  const paths = Object.keys(sources).filter(isDefinitionPath).sort();
  const outermostFirst = paths.filter(isServicePath).sort((a, b) => a.split("/").length - b.split("/").length);
  const serviceFiles = outermostFirst.map((path) => {
    const twin = services.get(posix.dirname(path));
    if (twin) return duplicateService(path, twin.path);
    const compiled = compileOnce(path, compileServiceFile);
    services.set(posix.dirname(path), { path, settings: compiled.settings });
    return compiled;
  });
  return withFaces(
    [
      ...serviceFiles,
      ...paths.filter((path) => !isServicePath(path)).map((path) => compileOnce(path, compileDefinitionFile)),
    ],
    declared,
  );
}
