import { isAbsolute, relative, resolve, sep } from "node:path";
import { ToolFailure } from "../core/failure.js";
import type { ValuePlan } from "../plan/project.js";
import { isOneName, piecesOf } from "../templates/pieces.js";
import type { RenderInput } from "../templates/template.js";

const folderOf = (start: string) => start.replace(/[^/\\]*$/, "");

function leadsOut(path: string, folder: string): boolean {
  const within = relative(resolve(folder), resolve(path));
  return isAbsolute(within) || within.split(sep)[0] === "..";
}

/**
 * In a path such as `notes/{{name}}.md`, the argument is data: it cannot lead out of the author's folder. Nor can it
 * undo what the context adds before it, as in `notes/{{@context.user}}/{{name}}.md`.
 */
export function checkStaysInFolder(path: string, plan: ValuePlan, input: RenderInput): void {
  /** The text before the first placeholder, and that before the first argument. */
  let authors: string | undefined;
  let start = "";
  let hasArgument = false;
  for (const { text, from, name } of piecesOf(plan, input)) {
    if (from !== "author") authors ??= start;
    // Only what starts the path may be one itself.
    if (from === "context" && !isOneName(text) && (start !== "" || hasArgument || text === ""))
      throw new ToolFailure("unavailable", `The context's "${name}" must be one name, as it is part of a path.`);
    hasArgument ||= from === "argument";
    if (!hasArgument) start += text;
  }
  if (authors === undefined) return;
  const folder = folderOf(authors);
  if (hasArgument && start !== authors) {
    const isKept = resolve(path)
      .concat(sep)
      .startsWith(resolve(`${start}x`).slice(0, -1));
    if (!isKept)
      throw new ToolFailure("blocked", "The path is refused: it leads out of the place that this tool keeps to.");
  }
  if (folder !== "" && leadsOut(path, folder))
    throw new ToolFailure("blocked", `${path} is refused: it leads out of ${folder}.`);
}
