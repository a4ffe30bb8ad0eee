import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { RegistryOptions } from "../../runtime/core/api.js";
import { readVariable } from "../../runtime/core/environment.js";
import { messageOf } from "../../runtime/core/failure.js";
import type { ProjectPlan } from "../../runtime/plan/project.js";
import { cleanMessage } from "../../runtime/result/error-message.js";
import type { StandIns } from "../../runtime/tooling/index.js";
import { isRedisUrl, OpenRegistry, projectTokenStore, readSelection } from "../../runtime/tooling/index.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { summarize } from "../diagnostics/render.js";
import { graphOf } from "../lower/layout.js";
import type { Analysis } from "../project/analyze.js";
import type { Opener } from "../testing/run-test.js";
import { readContextFlags } from "./context-flag.js";
import { envFilePaths, projectEnvironment } from "./env-file.js";
import type { RunOptions } from "./options.js";
import { analyzeFiles, readProjectFiles } from "./project-files.js";
import { REDIS_VARIABLE } from "./serve/flags.js";
import { showDiagnostics } from "./show-diagnostics.js";
import { UserError, warn } from "./terminal.js";

export interface OpenProject {
  opened: OpenRegistry;
  warnings: Diagnostic[];
}

export function compileInMemory(
  directory: string,
): Required<Pick<Analysis, "project" | "tools">> & { warnings: Diagnostic[] } {
  const { project, tools, diagnostics } = analyzeFiles(readProjectFiles(directory));
  if (project && tools) return { project, tools, warnings: diagnostics };
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  showDiagnostics(errors, { directory, format: "text" });
  throw new UserError(`The project does not compile: ${summarize(errors)}.`);
}

async function loadPlugin(file: string, directory: string, opened: OpenRegistry): Promise<void> {
  const path = [resolve(directory, file), resolve(file)].find(existsSync);
  if (!path) throw new UserError(`The plugin ${file} does not exist. Its path is relative to the project.`);
  try {
    const { default: plugin } = await import(pathToFileURL(path).href);
    if (typeof plugin !== "function") throw new Error("its default export must be a function that takes the registry");
    await plugin(opened.registry);
  } catch (thrown) {
    throw new UserError(`The plugin ${file} failed: ${cleanMessage(messageOf(thrown), opened.secrets())}`);
  }
}

/** A registry over the project, as the selection flags and the plugins make it. */
export async function openRegistry(
  project: ProjectPlan,
  flags: RunOptions,
  extra: RegistryOptions = {},
  standIns?: StandIns,
): Promise<OpenRegistry> {
  const { directory, plugin: plugins = [] } = flags;
  const selection = {
    enabledToolsets: flags.toolset,
    disabledToolsets: flags.disableToolset,
    disabledTools: flags.disableTool,
    platform: flags.platform,
  };
  // The flags may name what a plugin is about to register, so those names are taken on trust and checked after.
  const known = graphOf(project.layout, project.tools);
  const toolsets = [...(flags.toolset ?? []), ...(flags.disableToolset ?? [])].filter(
    (name) => !known.canonical(name) && name !== "all" && name !== "*",
  );
  const external = plugins.length > 0 ? { toolsets, tools: flags.disableTool } : undefined;
  const env = projectEnvironment(flags);
  const redis = readVariable(env, REDIS_VARIABLE);
  const opened = new OpenRegistry(
    project,
    {
      env,
      // A command that spent a refresh token behind the replicas' backs would lock them out.
      tokenStore: projectTokenStore(directory, isRedisUrl(redis) ? redis : undefined),
      cwd: directory,
      // A write that a test's script answers was never made.
      onWarning({ code, message }) {
        if (code !== "write_in_doubt" || !extra.dispatcher) warn(message);
      },
      ...selection,
      external,
      ...extra,
      context: { ...readContextFlags(flags.context, project.layout), ...extra.context },
    },
    standIns,
    envFilePaths(flags),
  );
  for (const file of plugins) await loadPlugin(file, directory, opened);
  if (external) readSelection(selection, graphOf(project.layout, opened.catalog.sorted), project.layout, false);
  return opened;
}

/** Opens the registries of tests, to which no selection applies. */
export function offlineOpener({ directory, envFile, plugin, context }: RunOptions): Opener {
  return (project, ...rest) => openRegistry(project, { directory, envFile, plugin, context }, ...rest);
}

/** Compiles the project, runs a command on its registry, and closes it. */
export async function withProject(
  flags: RunOptions,
  extra: RegistryOptions,
  command: (opened: OpenProject) => Promise<number>,
): Promise<number> {
  const { project, warnings } = compileInMemory(flags.directory);
  const opened = await openRegistry(project, flags, extra);
  try {
    return await command({ opened, warnings });
  } finally {
    await opened.registry.close();
  }
}
