import { isAbsolute, relative, resolve, sep } from "node:path";
import { CONTEXT_PREFIX, type Path } from "../arguments/problems.js";
import { ToolFailure } from "../core/failure.js";
import type { PlaceholderPart, ValuePlan } from "../plan/project.js";
import { placeholderText, type RenderInput, walkTemplate } from "../templates/template.js";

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
  if (!("text" in plan)) return;
  /** The text before the first placeholder, and that before the first argument. */
  let authors: string | undefined;
  let start = "";
  let hasArgument = false;
  const add = (text: string) => {
    if (!hasArgument) start += text;
  };
  const argument = (value: unknown, part: PlaceholderPart, [source]: Path) => {
    authors ??= start;
    if (!String(source).startsWith(CONTEXT_PREFIX)) {
      hasArgument = true;
      return;
    }
    const text = placeholderText(value, part);
    // Only what starts the path may be one itself. Else "a/b" would lie in the folder of "a", and "" around all.
    const isName = !/^\.{0,2}$|[/\\]/.test(text);
    if (!isName && (start !== "" || hasArgument || text === ""))
      throw new ToolFailure(
        "unavailable",
        `The context's "${String(source).slice(CONTEXT_PREFIX.length)}" must be one name, as it is part of a path.`,
      );
    add(text);
  };
  walkTemplate(plan.text, { ...input, problems: [] }, { literal: add, variable: add, argument });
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
