import { addContext } from "../context/values.js";
import type { ContextValues, Reason } from "../core/api.js";
import { messageOf, ToolFailure } from "../core/failure.js";
import { nearMisses } from "../core/names.js";
import { resolve } from "../offers/resolver.js";
import type { Scope } from "../offers/scope.js";
import { cutText } from "../result/budget.js";

const MOST_CANDIDATES = 20;
const MOST_SUGGESTED = 3;

/** Suggests only tools on offer: any other would fail too, and its name is not the model's business. */
export async function unknownTool(scope: Scope, name: string): Promise<ToolFailure> {
  const { catalog } = scope.host;
  const selected = catalog.sorted.map((tool) => tool.name).filter((known) => scope.selection.enables(known));
  const candidates = nearMisses(name, selected).slice(0, MOST_CANDIDATES);
  const offered = await resolve(scope, (resolver) =>
    candidates.filter((candidate) => {
      const tool = catalog.get(candidate);
      return tool && !Array.isArray(resolver.verdict(tool));
    }),
  );
  const advice =
    offered.length > 0
      ? `Did you mean ${offered.slice(0, MOST_SUGGESTED).join(" or ")}?`
      : "Use a name from the tool list.";
  return new ToolFailure("unknown_tool", `Unknown tool: ${cutText(name, 100)}. ${advice}`);
}

export function unavailable(name: string, reasons: readonly Reason[]): ToolFailure {
  const causes = reasons.map(({ message, hint }) => `${message} ${hint}`).join(" ");
  const retryable = reasons.every(({ code }) => code === "check_failed");
  return new ToolFailure("unavailable", `${name} is not available. ${causes}`, { retryable });
}

/** Adds what a call brings to the context, or refuses the call. */
export function contextOfCall(name: unknown, known: ContextValues, added: unknown): ContextValues {
  try {
    return addContext(known, added);
  } catch (thrown) {
    throw new ToolFailure("unavailable", `${cutText(String(name), 100)} is not available. ${messageOf(thrown)}`);
  }
}
