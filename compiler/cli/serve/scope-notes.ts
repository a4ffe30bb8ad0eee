import { listNames } from "../../../runtime/core/names.js";
import { ScopeRules } from "../../../runtime/integrations/mcp/oauth/scope-rules.js";
import { scopeToProtect } from "../../../runtime/integrations/mcp/oauth/user-views.js";
import { warn } from "../terminal.js";
import type { ServeFlags } from "./flags.js";
import type { ServedProject } from "./served-project.js";

/** Warns of `scopes` that keep nobody out. */
export function noteIdleScopes({ scopes, opened }: ServedProject, { issuer }: ServeFlags): void {
  if (scopes.length === 0) return;
  if (!issuer) {
    warn("The scopes in toolsets.yaml apply only with --issuer, so they keep no caller from a tool.");
    return;
  }
  const { catalog, selection, registry } = opened;
  const { graph } = catalog;
  const withheld = new Set(new ScopeRules(scopeToProtect(registry), []).withheld());
  const isIdle = (name: string) => {
    const served = [...graph.members(name)].filter((tool) => selection.enables(tool));
    return served.length > 0 && !served.some((tool) => withheld.has(tool));
  };
  const named = selection.request.enabled ? selection.namedToolsets() : graph.names();
  const idle = named.filter((name) => graph.plan(name).scopes && isIdle(name));
  if (idle.length > 0)
    warn(
      `The scopes of ${listNames(idle)} protect nothing: the included toolsets are served too, and have none. Give those scopes, or leave them out with --toolset.`,
    );
}
