// `tool_call` is listed with the worst hints of every tool behind it. One call is judged by the tool that it names.

import { parseArguments, Unreadable } from "../../arguments/parse.js";
import type { Registry, ToolInfo } from "../../core/api.js";
import { isRecord } from "../../core/json/value.js";

const SEARCH_TOOLS = ["tool_call", "tool_describe", "tool_search"];

export type Hints = Pick<ToolInfo, "readOnly" | "confirm">;

export const isSearchListing = (tools: readonly Pick<ToolInfo, "name">[]) =>
  tools.length === SEARCH_TOOLS.length && tools.every(({ name }) => SEARCH_TOOLS.includes(name));

/** The tool that a call of a search view is meant for. */
export function toolBehind(tools: readonly Pick<ToolInfo, "name">[], name: string, args: unknown): string | undefined {
  if (name !== "tool_call" || !isSearchListing(tools)) return undefined;
  const envelope = parseArguments(args);
  return envelope instanceof Unreadable || typeof envelope.name !== "string" ? undefined : envelope.name;
}

/** Gives nothing if the view cannot describe the tool. */
export async function hintsBehind(view: Pick<Registry, "invoke">, name: string): Promise<Hints | undefined> {
  const described = await view.invoke("tool_describe", { name });
  if (!described.ok) return described.error.code === "unknown_tool" ? { readOnly: false, confirm: false } : undefined;
  const { data } = described;
  return isRecord(data) ? { readOnly: data.read_only === true, confirm: data.needs_approval === true } : undefined;
}

/** `tools` is the registry's listing. Gives nothing for a tool that is not in it. */
export async function hintsOfCall(
  registry: Pick<Registry, "invoke">,
  tools: readonly ToolInfo[],
  { name, args }: { name: string; args: unknown },
): Promise<Hints | undefined> {
  const behind = toolBehind(tools, name, args);
  const hints = behind === undefined ? undefined : await hintsBehind(registry, behind);
  return hints ?? tools.find((tool) => tool.name === name);
}
