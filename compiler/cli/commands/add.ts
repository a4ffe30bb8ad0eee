import { join, posix } from "node:path";
import type { Environment } from "../../../runtime/core/api.js";
import { missingVariables } from "../../../runtime/core/environment.js";
import { suggest } from "../../../runtime/core/names.js";
import { worksOnMachine } from "../../../runtime/tooling/index.js";
import { describePlace } from "../../diagnostics/source-file.js";
import type { LoweredTool } from "../../lower/tool.js";
import { packageFile } from "../../package-files.js";
import { analyze } from "../../project/analyze.js";
import { compileFiles, isServicePath } from "../../project/definition-tree.js";
import { toolsBehind } from "../../testing/stand-ins.js";
import { schemaComment } from "../editor-schemas.js";
import { projectEnvironment } from "../env-file.js";
import type { EnvOptions } from "../options.js";
import { readProjectFiles } from "../project-files.js";
import { shownPath } from "../show-diagnostics.js";
import { print, table, tell, UserError, warn } from "../terminal.js";
import { writeIfAbsent } from "../write-files.js";

const serviceOf = (tool: LoweredTool) => tool.place.file.path.split("/")[1] ?? "";

/** The tools of a stock service, or one stock tool, with those that their steps or scripts call, or that they extend. */
function toolsNamed(name: string, stock: LoweredTool[]): LoweredTool[] {
  const named = stock.filter((tool) => serviceOf(tool) === name || tool.plan.name === name);
  if (named.length === 0) {
    const names = [...new Set(stock.map(serviceOf)), ...stock.map(({ plan }) => plan.name)];
    throw new UserError(
      `There is no stock service or tool "${name}". ${suggest(name, names, "names")} Run "hermes-compile add" to see them all.`,
    );
  }
  const project = { tools: stock.map(({ plan }) => plan), layout: {} };
  const needed = new Set(named.flatMap(({ plan }) => toolsBehind(plan, project)));
  for (const { bases } of needed) {
    for (const base of project.tools.filter((tool) => bases?.includes(tool.name))) {
      for (const plan of toolsBehind(base, project)) needed.add(plan);
    }
  }
  return stock.filter(({ plan }) => needed.has(plan));
}

/** With no selection every tool is offered, so copying one of these is enough to hand it to a model. */
function warnOfLocalTools(tools: LoweredTool[]): void {
  const local = tools.filter(({ plan }) => !plan.internal && plan.executions.some(worksOnMachine));
  if (local.length === 0) return;
  warn(
    `These work on this machine, and are offered whenever no toolsets are selected: ${local.map(({ plan }) => plan.name).join(", ")}. ` +
      "Choose toolsets with --toolset (enabledToolsets in code), and limit the paths under policy.filesystem in toolsets.yaml.",
  );
}

function tellVariables(tools: LoweredTool[], env: Environment, file = ".env"): void {
  const needs = tools.map(({ plan }) =>
    plan.executions.map(({ requires = [] }) => missingVariables(env, [...(plan.requires ?? []), ...requires])),
  );
  const unmet = needs.filter((alternatives) => alternatives.every((missing) => missing.length > 0));
  for (const need of new Set(
    unmet.map((alternatives) => alternatives.map((missing) => missing.join(" and ")).join(", or ")),
  ))
    tell(`Set ${need} in ${file}.`);
  tell('The files are now yours to edit. "hermes-compile doctor" says what is still missing.');
}

export function add(options: EnvOptions, names: string[]): number {
  const { directory, envFile } = options;
  const env = projectEnvironment(options);
  const { sources } = readProjectFiles(packageFile(""));
  const stock = [...(analyze(sources).tools?.values() ?? [])];
  if (names.length === 0) {
    const offered = stock.filter(({ plan }) => !plan.internal);
    print(
      table(
        [...new Set(offered.map(serviceOf))].map((service) => [
          service,
          offered
            .filter((tool) => serviceOf(tool) === service)
            .map(({ plan }) => plan.name)
            .join(", "),
        ]),
      ),
    );
    tell('\nCopy a service, or one of its tools, with "hermes-compile add NAME".');
    return 0;
  }
  const tools = [...new Set(names.flatMap((name) => toolsNamed(name, stock)))];
  const own = readProjectFiles(directory).sources;
  const existing = compileFiles(own).flatMap((file) => file.tools);
  const toolPaths = [...new Set(tools.map((tool) => tool.place.file.path))].filter((path) => {
    // A file comes whole, with any other tools that it holds.
    const held = stock.filter(({ place }) => place.file.path === path).map(({ plan }) => plan.name);
    const namesake = existing.find(({ plan, place }) => place.file.path !== path && held.includes(plan.name));
    if (namesake)
      warn(`${path} was not copied: ${namesake.plan.name} is already defined at ${describePlace(namesake.place)}.`);
    return !namesake;
  });
  if (toolPaths.length === 0) return 1;
  const servicePaths = Object.keys(sources).filter(
    (path) => isServicePath(path) && toolPaths.some((toolPath) => toolPath.startsWith(`${posix.dirname(path)}/`)),
  );
  for (const path of [...servicePaths, ...toolPaths]) {
    const text =
      schemaComment(directory, path, isServicePath(path) ? "service" : "tool") +
      Buffer.from(sources[path] ?? "").toString();
    print(`${writeIfAbsent(join(directory, path), text) ? "created" : "kept   "} ${shownPath(directory, path)}`);
  }
  const outer = Object.keys(own).find((path) => isServicePath(path) && posix.dirname(path) === "definitions");
  if (outer)
    warn(
      `${outer} applies to the new tools too, with any credentials in it. Move it into a folder with the tools that it is for.`,
    );
  warnOfLocalTools(tools.filter(({ place }) => toolPaths.includes(place.file.path)));
  tell("");
  tellVariables(tools, env, envFile?.at(-1));
  return 0;
}
