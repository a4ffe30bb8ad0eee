import type { Explanation, Reason } from "../core/api.js";
import { listNames, suggest } from "../core/names.js";
import { faultsOf } from "./probes.js";
import { notRegisteredReason } from "./reasons.js";
import { resolve } from "./resolver.js";
import type { Scope } from "./scope.js";
import { selectedReasons } from "./selection/reasons.js";
import { ENABLED_SETTING } from "./selection/request.js";

function absenceReason({ host }: Scope, name: string): Reason {
  const { graph } = host.catalog;
  if (graph.toolNames.has(name)) return notRegisteredReason(name);
  const hint = graph.canonical(name) ? `"${name}" is a toolset.` : suggest(name, graph.toolNames, "tools");
  return { code: "unknown_tool", message: `Unknown tool: ${name}.`, hint };
}

/** What the toolsets' `config` does to the tool, or would do if they were enabled. */
function configReasons({ host, selection }: Scope, tool: string): Reason[] {
  const inForce = selection.config().settings.get(tool);
  const reasons = [...(inForce ?? [])].map(([key, { value, toolset }]) => ({
    code: "pinned",
    message: `Toolset "${toolset}" sets ${tool}.${key} to ${JSON.stringify(value)}.`,
    hint: `Change it under toolsets.${toolset}.config in toolsets.yaml.`,
  }));
  const idle = Object.entries(host.catalog.layout.toolsets ?? {})
    .filter(([, { config }]) => config?.some(([name, key]) => name === tool && !inForce?.has(key)))
    .map(([name]) => `"${name}"`);
  if (idle.length === 0) return reasons;
  const message = `The config for ${tool} in toolset ${listNames(idle)} does not apply, as that toolset is not enabled.`;
  return [
    ...reasons,
    { code: "config_not_applied", message, hint: `To apply it, name the toolset in ${ENABLED_SETTING}.` },
  ];
}

function scopeReasons({ host }: Scope, tool: string): Reason[] {
  const { graph } = host.catalog;
  return graph.holdersOf(tool).flatMap((toolset) => {
    const { scopes } = graph.plan(toolset);
    if (!scopes) return [];
    const message = `A protected server offers toolset "${toolset}" only to a token with ${scopes.join(" and ")}.`;
    return { code: "scopes", message, hint: `Change it under toolsets.${toolset}.scopes in toolsets.yaml.` };
  });
}

function offerReasons(scope: Scope, name: string): Reason[] {
  const { bases = [], pinned } = scope.host.catalog.get(name) ?? {};
  const reasons = [
    ...bases.slice(0, 1).map((base) => ({
      code: "extends",
      message: `${name} extends ${base}${pinned ? `, with ${JSON.stringify(pinned.args)}` : ""}.`,
      hint: `Disabling ${base} disables it too.`,
    })),
    ...selectedReasons(scope.selection, name),
    ...scopeReasons(scope, name),
    ...[name, ...bases].flatMap((tool) => configReasons(scope, tool)),
  ];
  const original = scope.host.catalog.originalOf(name);
  if (original === undefined) return reasons;
  const hint = `To drop it, call deregister("${name}") or disable ${original}.`;
  return [{ code: "alias", message: `${name} is an alias of ${original}.`, hint }, ...reasons];
}

export async function explainTool(scope: Scope, name: string): Promise<Explanation> {
  const { catalog } = scope.host;
  const tool = catalog.get(name);
  const verdict = tool
    ? await resolve(scope, (resolver) => resolver.verdict(tool))
    : [absenceReason(scope, String(name))];
  const toolsets = catalog.graph.holdersOf(name);
  if (Array.isArray(verdict)) return { name, offered: false, reasons: verdict, toolsets };
  const faults = (await faultsOf(scope, verdict)).filter(
    ({ code }) => code === "missing_program" || code === "sign_in_required",
  );
  const missing = faults.map(({ severity: _, ...reason }) => reason);
  const lacking = scope.host.contextGate?.explain(verdict, scope.context) ?? [];
  return { name, offered: true, reasons: [...offerReasons(scope, name), ...missing, ...lacking], toolsets };
}
