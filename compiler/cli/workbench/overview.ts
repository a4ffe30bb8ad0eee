import { basename } from "node:path";
import { graphOf } from "../../lower/layout.js";
import { projectEnvironment } from "../env-file.js";
import { toolRows, toolsetRows } from "../inspection/listing.js";
import { UserError } from "../terminal.js";
import type { ListedFile, Overview, Selection } from "./protocol.js";
import { fileOf, type UsableProject } from "./usable-project.js";
import type { Workspace } from "./workspace.js";
import { versionOf } from "./yaml-files.js";

function listFiles({ files }: Workspace, { written, diagnostics }: UsableProject): ListedFile[] {
  const listed = new Map<string, ListedFile>();
  const entryFor = (path: string) => {
    if (!listed.has(path)) listed.set(path, { path, tools: [], problems: [] });
    return listed.get(path) as ListedFile;
  };
  for (const [path, content] of Object.entries(files.sources)) entryFor(path).version = versionOf(content);
  for (const tool of written) entryFor(fileOf(tool)).tools.push(tool.plan.name);
  for (const problem of diagnostics) entryFor(problem.file).problems.push(problem);
  return [...listed.values()];
}

/** A name may have left the project since the page selected it. */
function selectionOptions({ enabled, disabled, platform }: Selection, { project }: UsableProject) {
  const graph = graphOf(project.layout, project.tools);
  const known = (names: string[]) => names.filter((name) => graph.canonical(name));
  return {
    enabledToolsets: known(enabled).length > 0 ? known(enabled) : undefined,
    disabledToolsets: known(disabled),
    platform: Object.keys(project.layout.platforms ?? {}).find((name) => name === platform),
  };
}

export async function overview(workspace: Workspace, selection: Selection): Promise<Overview> {
  const { directory } = workspace.flags;
  const usable = workspace.compile();
  const outline = {
    revision: workspace.revision(),
    project: { id: versionOf(directory), name: basename(directory) },
    files: listFiles(workspace, usable),
    platforms: Object.keys(usable.project.layout.platforms ?? {}),
  };
  try {
    return await workspace.withRegistry(usable.project, selectionOptions(selection, usable), async (opened) => {
      const rows = await toolRows(opened);
      const tools = rows.map(({ name, description, offered, tokens, reasons }) => {
        const tool = usable.tools.get(name);
        return { name, description, offered, tokens, reasons, file: tool && fileOf(tool) };
      });
      const toolsets = toolsetRows(opened, rows).map((row) => ({
        ...row,
        tools: row.tools.length,
        includes: opened.catalog.graph.plan(row.name).includes ?? [],
      }));
      const held = Object.keys(workspace.credentials.over(projectEnvironment(workspace.flags)));
      return { ...outline, tools, toolsets, held };
    });
  } catch (thrown) {
    if (!(thrown instanceof UserError) && (thrown as Error).name !== "SelectionError") throw thrown;
    return { ...outline, tools: [], toolsets: [], held: [], failure: (thrown as Error).message };
  }
}
