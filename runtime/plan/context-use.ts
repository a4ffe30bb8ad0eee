import type { ExpressionPlan, Operand } from "./project.js";

/** These hold the author's data, in which `context` is a field like any other. */
const DATA = /^(?:const|literal|lowered)$/;

export interface ContextUse {
  /** Read by name. */
  names: Set<string>;
  /** Those of them that are read outside an `#if` on themselves. */
  unguarded: Set<string>;
  /** An expression may read names that cannot be told from its text. */
  readsMore: boolean;
}

const nameIn = (operand: unknown) => {
  const path = (operand as Partial<Extract<Operand, { context: unknown }>> | undefined)?.context;
  return Array.isArray(path) ? path[0] : undefined;
};

/** What any part of a plan reads of the context. */
export function contextUseOf(plan: unknown): ContextUse {
  const use: ContextUse = { names: new Set(), unguarded: new Set(), readsMore: false };
  const walk = (part: unknown, guarded: readonly string[]): void => {
    if (typeof part !== "object" || part === null) return;
    const { contextUse } = part as ExpressionPlan;
    for (const name of contextUse?.needs ?? [nameIn(part) ?? []].flat()) {
      use.names.add(name);
      if (!guarded.includes(name)) use.unguarded.add(name);
    }
    use.readsMore ||= contextUse?.readsMore === true;
    const tested = "if" in part ? nameIn(part.if) : undefined;
    for (const [key, inner] of Object.entries(part))
      if (!DATA.test(key)) walk(inner, tested !== undefined && key !== "else" ? [...guarded, tested] : guarded);
  };
  walk(plan, []);
  return use;
}

export function readsContext(plan: unknown): boolean {
  const { names, readsMore } = contextUseOf(plan);
  return readsMore || names.size > 0;
}
