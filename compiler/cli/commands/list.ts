import { counted } from "../../../runtime/core/quantities.js";
import { cutText } from "../../../runtime/result/budget.js";
import { printable } from "../../diagnostics/render.js";
import { toolRows, toolsetRows, totalTokens } from "../inspection/listing.js";
import { withProject } from "../open-project.js";
import type { RunOptions } from "../options.js";
import { painterFor, print, printJson, table } from "../terminal.js";

const firstLine = (text = "") => printable(cutText(text.split("\n")[0] ?? "", 60));

export function list(flags: RunOptions & { definitions?: boolean }): Promise<number> {
  return withProject(flags, {}, async ({ opened }) => {
    if (flags.definitions) {
      printJson(await opened.registry.definitions());
      return 0;
    }
    const tools = await toolRows(opened);
    const toolsets = toolsetRows(opened, tools);
    if (flags.json) {
      printJson({ toolsets, tools });
      return 0;
    }
    const paint = painterFor(process.stdout);
    const style = (cell: string, column: number) =>
      column === 1 ? paint(/^(?:offered|enabled)/.test(cell) ? "good" : "faint", cell) : cell;
    const toolsetLines = toolsets.map((set) => [
      set.name,
      set.state,
      `${set.offered} of ${set.tools.length} offered`,
      `~${set.tokens} tokens`,
      firstLine(set.description),
    ]);
    const toolLines = tools.map((tool) => [
      tool.name,
      tool.offered ? "offered" : "not offered",
      `~${tool.tokens} tokens`,
      tool.offered
        ? [tool.emoji, firstLine(tool.description)].filter(Boolean).join(" ")
        : (tool.reasons[0]?.message ?? ""),
    ]);
    const offered = tools.filter((tool) => tool.offered);
    if (toolsets.length > 0) print(`${paint("strong", "Toolsets")}\n${table(toolsetLines, style)}\n`);
    if (tools.length > 0) print(`${paint("strong", "Tools")}\n${table(toolLines, style)}\n`);
    print(
      `${offered.length} of ${counted(tools.length, "tool")} offered, at about ${counted(totalTokens(offered), "token")} a request.`,
    );
    return 0;
  });
}
