import type { Environment } from "../../runtime/core/api.js";
import type { OpenRegistry } from "../../runtime/tooling/index.js";
import { analyze } from "../project/analyze.js";
import type { Sources } from "../project/definition-tree.js";
import { askingProject } from "../upstream/asking-project.js";
import { projectEnvironment } from "./env-file.js";
import { openRegistry } from "./open-project.js";
import type { RunOptions } from "./options.js";
import { UserError } from "./terminal.js";

/** Opens a registry on the MCP server of a folder that need not have tools. `given` adds to the project's variables. */
export async function withServer<Result>(
  sources: Sources,
  folder: string,
  flags: RunOptions,
  given: Environment,
  use: (opened: OpenRegistry) => Promise<Result>,
): Promise<Result> {
  const { project, diagnostics } = analyze(askingProject(sources, folder));
  const { file, message, hint } = diagnostics.find(({ severity }) => severity === "error") ?? {};
  if (!project) throw new UserError(`The server's settings do not compile. In ${file}: ${message} ${hint}`);
  const opened = await openRegistry(project, flags, { env: { ...projectEnvironment(flags), ...given } });
  try {
    return await use(opened);
  } finally {
    await opened.registry.close();
  }
}
