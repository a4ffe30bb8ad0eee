import type { Registry } from "../core/api.js";
import type { Scope } from "../offers/scope.js";

const SCOPE = Symbol("scope");

type Marked = { [SCOPE]?: Scope };

export function markWithScope<Made extends Registry>(registry: Made, scope: Scope): Made {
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

const UNDER = Symbol("scope under");

type Source = Pick<Registry, "invoke">;

/** Notes that a view which offers other tools, as tool search does, runs those of `registry`. */
export function markAsOver<View extends Source>(view: View, registry: Source): View {
  Object.assign(view.invoke, { [UNDER]: scopeUnder(registry) });
  return view;
}

/** The scope whose tools a registry or view runs in the end. Gives nothing if `invoke` is a program's own. */
export function scopeUnder({ invoke }: Source): Scope | undefined {
  return (invoke as Marked)[SCOPE] ?? (invoke as { [UNDER]?: Scope })[UNDER];
}

/** Whether it is a view that offers other tools than those that it runs. */
export const isOver = ({ invoke }: Source) => UNDER in invoke;
