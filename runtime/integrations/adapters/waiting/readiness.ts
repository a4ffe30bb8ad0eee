// Whether a registry can go on with a turn. It is asked before the state is used up.
import { resolve } from "../../../offers/resolver.js";
import type { Scope } from "../../../offers/scope.js";
import { toolBehind } from "../../search/called-tool.js";
import { type Asked, attempt, type Caller } from "./attempt.js";
import { turnError } from "./stored-turn.js";

async function whyNotOffered(scope: Scope, called: string, shown: string): Promise<string | undefined> {
  const { catalog } = scope.host;
  // Middleware may take a name that no tool has.
  const tool = catalog.get(called) ?? catalog.get(shown);
  if (!tool) return "It has no tool of that name.";
  const verdict = await resolve(scope, (resolver) => resolver.verdict(tool));
  return Array.isArray(verdict) ? verdict.map(({ message }) => message).join(" ") : undefined;
}

/** The call is taken as far as its question, since middleware may be what says whose it is. */
async function checkSignedIn(caller: Caller, call: { name: string; args: unknown; asked: Asked }): Promise<void> {
  const { result } = await attempt(caller, call, { onlyAsk: true });
  if (result.ok) return;
  const { code, message } = result.error;
  if (code === "sign_in_required" || code === "unavailable")
    throw turnError(
      code === "unavailable" ? "unavailable" : "sign_in_required",
      `${call.asked.tool} cannot run. ${message} Resume the turn after that, or answer false for that call.`,
    );
}

export async function checkReadiness(
  caller: Caller,
  approved: readonly { name: string; args: unknown; asked: Asked }[],
): Promise<void> {
  const { registry, scope } = caller;
  const control = scope.host.calls.open();
  const { failure } = control;
  control.finish();
  if (failure) throw turnError("unavailable", failure.message);
  const tools = approved.some(({ name }) => name === "tool_call") ? await registry.tools() : [];
  for (const { name, args, asked } of approved) {
    const why = await whyNotOffered(scope, toolBehind(tools, name, args) ?? name, asked.tool);
    if (why)
      throw turnError(
        "unavailable",
        `This registry cannot run ${asked.tool}. ${why} Resume the turn with one that can, or answer false for that call.`,
      );
    if (asked.signIns?.length) await checkSignedIn(caller, { name, args, asked });
  }
}
