// What can be judged only when every tool is known.
import { suggest } from "../../runtime/core/names.js";
import type { Report } from "../diagnostics/reporter.js";
import { describePlace } from "../diagnostics/source-file.js";
import type { LoweredTool } from "../lower/tool.js";

export function indexByName(tools: readonly LoweredTool[], report: Report): Map<string, LoweredTool> {
  const index = new Map<string, LoweredTool>();
  for (const tool of tools) {
    const { name } = tool.plan;
    const earlier = index.get(name);
    if (earlier)
      report(
        "duplicate_name",
        tool.place,
        `The tool "${name}" is already defined at ${describePlace(earlier.place)}.`,
        "Rename or remove one of them.",
      );
    else if (name !== "") index.set(name, tool);
  }
  return index;
}

export function checkMentions(tools: readonly LoweredTool[], toolNames: ReadonlySet<string>, report: Report): void {
  for (const { name, place } of tools.flatMap(({ toolMentions }) => toolMentions)) {
    if (toolNames.has(name)) continue;
    report(
      "unknown_tool",
      place,
      `Unknown tool "${name}".`,
      () =>
        `${suggest(name, toolNames, "tools")} A tool that is registered in code goes in "external_tools" in toolsets.yaml.`,
    );
  }
}

/** A variable that any tool holds secret is secret in every description. */
export function checkDescriptions(tools: readonly LoweredTool[], report: Report): void {
  const secrets = new Set(tools.flatMap(({ certainSecrets }) => certainSecrets));
  for (const { plan, describedVariables } of tools) {
    for (const { name, place } of describedVariables) {
      if (!secrets.has(name) || plan.public?.includes(name)) continue;
      report(
        "secret_in_description",
        place,
        `${name} is a secret, and a description is sent to the model.`,
        `Remove it or, if it is not secret, list it under "public".`,
      );
    }
  }
}
