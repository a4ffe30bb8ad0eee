import type { Registry } from "../core/api.js";
import type { Scope } from "../offers/scope.js";

const SCOPE = Symbol("scope");

type Marked = { [SCOPE]?: Scope };

export function markWithScope(registry: Registry, scope: Scope): Registry {
  (registry.tools as Marked)[SCOPE] = scope;
  (registry.invoke as Marked)[SCOPE] = scope;
  (registry.select as Marked)[SCOPE] = scope;
  return registry;
}

/** Lets a server ask about one tool. Gives nothing if a program has put its own method in place of one of these. */
export function scopeBehind({
  tools,
  invoke,
  select,
}: Record<"tools" | "invoke" | "select", object>): Scope | undefined {
  const scope = (tools as Marked)[SCOPE];
  return (invoke as Marked)[SCOPE] === scope && (select as Marked)[SCOPE] === scope ? scope : undefined;
}
