import type { Host } from "../../../context/host.js";
import type { Registry } from "../../../core/api.js";
import { BoundedCache } from "../../../core/bounded-cache.js";
import type { Scope } from "../../../offers/scope.js";
import { scopeUnder } from "../../../registry/scope-behind.js";
import type { ServedRegistry } from "../api.js";
import { rulesKey, ScopeRules } from "./scope-rules.js";

const MOST_SCOPE_SETS = 128;
const NO_WRAPPER = "With the option issuer, serve a registry, a view or withToolSearch of one, and not a wrapper.";

interface Entitlement {
  rules: ScopeRules;
  withheld: string[];
  views: WeakMap<ServedRegistry, ServedRegistry>;
}

/** Of a program's own wrapper, neither the scopes nor the claims could be known. */
export function scopeToProtect(registry: ServedRegistry): Scope {
  const scope = scopeUnder(registry);
  if (scope) return scope;
  throw new TypeError(NO_WRAPPER);
}

/** A wrapper's own `select` may ignore what it is given, and so withhold nothing. */
function without(registry: ServedRegistry, disabledTools: string[]): ServedRegistry {
  const view = (registry as Registry).select({ disabledTools });
  if (scopeToProtect(view).selection.request.disabledTools.length < disabledTools.length)
    throw new TypeError(NO_WRAPPER);
  return view;
}

/** What is left of a view for the holder of some scopes. Users with the same scopes share it. */
export class UserViews {
  readonly #byHost = new WeakMap<Host, { declared: string[]; known: BoundedCache<string, Entitlement> }>();

  #entitlement(scope: Scope, scopes: readonly string[]): Entitlement | undefined {
    const { host } = scope;
    let entry = this.#byHost.get(host);
    if (!entry) {
      const declared = Object.values(host.catalog.layout.toolsets ?? {}).flatMap((toolset) => toolset.scopes ?? []);
      entry = { declared: [...new Set(declared)], known: new BoundedCache(MOST_SCOPE_SETS) };
      this.#byHost.set(host, entry);
    }
    if (entry.declared.length === 0) return undefined;
    const held = entry.declared.filter((name) => scopes.includes(name));
    return entry.known.obtain(`${host.catalog.generation} ${rulesKey(scope)} ${held.join(" ")}`, () => {
      const rules = new ScopeRules(scope, held);
      return { rules, withheld: rules.withheld(), views: new WeakMap() };
    });
  }

  viewFor(registry: ServedRegistry, scopes: readonly string[]): ServedRegistry {
    const entitlement = this.#entitlement(scopeToProtect(registry), scopes);
    if (!entitlement?.withheld.length) return registry;
    const view = entitlement.views.get(registry) ?? without(registry, entitlement.withheld);
    entitlement.views.set(registry, view);
    return view;
  }

  /** The scopes that a served tool needs, if some of them are lacking. */
  challengeFor(registry: ServedRegistry, scopes: readonly string[], tool: string): readonly string[] | undefined {
    const scope = scopeToProtect(registry);
    const entitlement = this.#entitlement(scope, scopes);
    const need = entitlement?.withheld.length ? entitlement.rules.challengeFor(tool) : undefined;
    return need && scope.selection.whyNotEnabled(tool, scope.selection.whyDisabled(tool)).length === 0
      ? need
      : undefined;
  }
}
