import type { ToolsetGraph } from "../../../catalog/toolset-graph.js";
import type { Scope } from "../../../offers/scope.js";
import type { Selection } from "../../../offers/selection/selection.js";
import { toolsUsedBy } from "../../../plan/uses.js";

/** Scopes that are enough together. */
type Need = readonly string[];

const union = (...needs: Need[]): Need => [...new Set(needs.flat())];

/** The toolsets that each level of a view has enabled by name. */
function enabledLevels(selection: Selection | undefined): string[][] {
  if (!selection) return [];
  const own = selection.request.enabled ? [[...selection.namedToolsets(), ...selection.forcedToolsets()]] : [];
  return [...own, ...enabledLevels(selection.parent)];
}

/** Equal for two views of one registry if the same rules hold in both. */
export const rulesKey = ({ selection }: Scope) => JSON.stringify(enabledLevels(selection));

/** The scopes of every toolset that has a say in what a view serves, sorted. */
export function scopesServed({ host: { catalog }, selection }: Scope): string[] {
  const { graph } = catalog;
  const isServed = (tool: string) => selection.whyNotEnabled(tool, selection.whyDisabled(tool)).length === 0;
  const scoped = graph.names().filter((name) => graph.plan(name).scopes && [...graph.members(name)].some(isServed));
  return [...union(...scoped.map((name) => graph.plan(name).scopes ?? []))].sort();
}

/**
 * What each tool needs of one who holds certain scopes. Where there are several ways to a tool, the one that lacks
 * least counts.
 */
export class ScopeRules {
  readonly #scope: Scope;
  readonly #graph: ToolsetGraph;
  readonly #held: ReadonlySet<string>;
  /** By the scoped toolsets that hold the tool themselves. These bind however else it is reached. */
  readonly #guards = new Map<string, Need>();
  /** By the chains of includes that lead to the tool, for each level that selects toolsets. */
  readonly #routes: Map<string, Need>[];

  constructor(scope: Scope, held: readonly string[]) {
    this.#scope = scope;
    this.#held = new Set(held);
    // A tool that was deregistered and comes back under no toolset is still the toolset's.
    const graph = scope.host.catalog.graphWithHistory;
    this.#graph = graph;
    for (const name of graph.names()) {
      const { scopes } = graph.plan(name);
      if (scopes) for (const tool of this.#ownTools(name)) this.#offer(this.#guards, tool, scopes);
    }
    this.#routes = enabledLevels(scope.selection).map((toolsets) => this.#routesFrom(toolsets));
  }

  #ownTools(toolset: string): string[] {
    return this.#graph.ownTools(toolset).filter((tool) => !this.#graph.excludes(toolset, tool));
  }

  #lacking(need: Need): number {
    return need.filter((scope) => !this.#held.has(scope)).length;
  }

  #offer(best: Map<string, Need>, tool: string, need: Need): void {
    const known = best.get(tool);
    if (!known || this.#lacking(need) < this.#lacking(known)) best.set(tool, need);
  }

  #routesFrom(toolsets: readonly string[]): Map<string, Need> {
    const byToolset = new Map<string, Map<string, Need>>();
    for (const name of this.#graph.withIncludes(toolsets)) {
      const { scopes = [], includes = [] } = this.#graph.plan(name);
      const needs = new Map<string, Need>(this.#ownTools(name).map((tool) => [tool, scopes]));
      for (const included of includes)
        for (const [tool, need] of byToolset.get(included) ?? [])
          if (!this.#graph.excludes(name, tool)) this.#offer(needs, tool, union(scopes, need));
      byToolset.set(name, needs);
    }
    const best = new Map<string, Need>();
    for (const name of toolsets) for (const [tool, need] of byToolset.get(name) ?? []) this.#offer(best, tool, need);
    return best;
  }

  #ownNeed(name: string): Need {
    const { catalog } = this.#scope.host;
    // No caller can name it, so the tools that use it decide.
    if (catalog.get(name)?.internal) return [];
    const routes = this.#routes.map((level) => level.get(name) ?? []);
    return union(this.#guards.get(name) ?? [], ...routes);
  }

  /** With what it extends and the tools that it cannot do without. */
  #wholeNeed(name: string, seen: Set<string>): Need {
    const tool = this.#scope.host.catalog.get(name);
    if (!tool || seen.has(name)) return [];
    seen.add(name);
    const [first = [], ...others] = tool.executions.map((execution) => toolsUsedBy(execution).needs);
    const used = first.filter((other) => others.every((needs) => needs.includes(other)));
    const bases = (tool.bases ?? []).map((base) => this.#ownNeed(base));
    return union(this.#ownNeed(name), ...bases, ...used.map((other) => this.#wholeNeed(other, seen)));
  }

  /** The tools to disable. That takes with them those that use or extend them. */
  withheld(): string[] {
    return this.#scope.host.catalog.sorted.map(({ name }) => name).filter((name) => this.#lacking(this.#ownNeed(name)));
  }

  /** The scopes to ask for, if some are lacking. */
  challengeFor(tool: string): Need | undefined {
    const need = this.#wholeNeed(tool, new Set());
    return this.#lacking(need) > 0 ? need : undefined;
  }
}
