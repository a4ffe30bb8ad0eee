import { isPlainRead } from "../../testing/stand-ins.js";
import type { Calls } from "./calls.js";
import { argumentsOf, parametersOf, previewOf } from "./form.js";
import type { Diagnostic, InputOf, Inspection } from "./protocol.js";
import { fileOf, serves } from "./usable-project.js";

/** Its own, and the errors of the services that it inherits from. */
const concerns = (path: string, { file, severity }: Diagnostic) =>
  file === path || (severity === "error" && serves(file, path));

/** All that the page shows of a draft, for each keystroke. Nothing is sent. */
export async function inspect(calls: Calls, input: InputOf<"inspect">): Promise<Inspection> {
  const { workspace } = calls;
  const { project, tools, diagnostics } = workspace.compile(input);
  const own = [...tools.values()].filter((tool) => fileOf(tool) === input.path);
  const outline = {
    problems: diagnostics.filter((problem) => concerns(input.path, problem)),
    tools: own.map(({ plan }) => plan.name),
  };
  const tool = own.find(({ plan }) => plan.name === input.tool) ?? own[0];
  if (!tool) return outline;
  const { name, executions } = tool.plan;
  return {
    ...outline,
    tool: {
      name,
      parameters: parametersOf(tool),
      writes: !isPlainRead(tool.plan, project),
      preview: await previewOf(workspace, project, name, argumentsOf(tool, input.values)),
      transform: executions[0]?.output?.transform?.jsonata,
    },
    result: input.call === undefined ? undefined : await calls.resultNow(input.call, tool, project),
  };
}
