import { isAbsolute, relative, resolve, sep } from "node:path";
import { ToolFailure } from "../core/failure.js";
import type { ValuePlan } from "../plan/project.js";
import { type RenderInput, walkTemplate } from "../templates/template.js";

/** In a path such as `notes/{{name}}.md`, the argument is data: it cannot lead out of the author's folder. */
export function checkStaysInFolder(path: string, plan: ValuePlan, input: RenderInput): void {
  if (!("text" in plan)) return;
  let start = "";
  let hasArgument = false;
  const add = (text: string) => {
    if (!hasArgument) start += text;
  };
  const argument = () => {
    hasArgument = true;
  };
  walkTemplate(plan.text, { ...input, problems: [] }, { literal: add, variable: add, argument });
  const folder = start.replace(/[^/\\]*$/, "");
  if (!hasArgument || folder === "") return;
  const within = relative(resolve(folder), resolve(path));
  if (isAbsolute(within) || within.split(sep)[0] === "..")
    throw new ToolFailure("blocked", `${path} is refused: it leads out of ${folder}.`);
}
