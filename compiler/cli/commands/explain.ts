import type { Explanation } from "../../../runtime/core/api.js";
import { listNames, suggest } from "../../../runtime/core/names.js";
import { printable } from "../../diagnostics/render.js";
import { type Workings, workingsOf } from "../inspection/tool-workings.js";
import { describeToolset, explainToolset } from "../inspection/toolset-explanation.js";
import { withProject } from "../open-project.js";
import type { RunOptions } from "../options.js";
import { print, printJson, UserError } from "../terminal.js";

function describeTool({ name, offered, reasons, toolsets, alternative, expressions }: Explanation & Workings): string {
  return [
    `${name} is ${offered ? "offered" : "not offered"}.`,
    ...reasons.map(({ message, hint }) => `  - ${message}\n    ${hint}`),
    toolsets.length > 0 ? `  Toolsets that hold it: ${listNames(toolsets)}.` : "  No toolset holds it.",
    ...(alternative ? [`  It runs by alternative ${alternative}, the first whose variables are set.`] : []),
    ...expressions.map(
      ({ role, reason }) =>
        `  Its ${role} ${reason ? `runs in the interpreter, in a worker, because ${reason}` : "is lowered to closures; only an error or a very large run goes to the interpreter"}.`,
    ),
  ].join("\n");
}

export function explain(flags: RunOptions, name: string): Promise<number> {
  return withProject(flags, {}, async ({ opened }) => {
    const { graph } = opened.catalog;
    const toolsetName = graph.canonical(name);
    // One name may be both, as "terminal" often is.
    const tool = graph.toolNames.has(name)
      ? { ...(await opened.registry.explain(name)), ...workingsOf(opened, name) }
      : undefined;
    const toolset = toolsetName === undefined ? undefined : await explainToolset(opened, toolsetName);
    if (!tool && !toolset)
      throw new UserError(
        `Unknown tool or toolset: ${name}. ${suggest(name, new Set([...graph.toolNames, ...graph.namesAndAliases()]), "names")}`,
      );
    if (flags.json) printJson(tool ? { ...tool, toolset } : { toolset });
    else
      print(
        printable(
          [tool && describeTool(tool), toolset && describeToolset(graph, toolset)].filter(Boolean).join("\n\n"),
        ),
      );
    return 0;
  });
}
