import { BoundedCache } from "../core/bounded-cache.js";
import { getOwn } from "../core/json/value.js";
import type { LayoutPlan, ToolsetPlan } from "../plan/project.js";
import { expandPattern, isPattern, matchesPattern } from "./name-pattern.js";

export type Membership = readonly [tool: string, toolset: string];

const MOST_REMEMBERED_PATTERNS = 1_000;

export function meansEveryToolset(name: string): boolean {
  return name === "all" || name === "*";
}

/** Which tools each toolset holds. The compiler and the runtime both resolve toolsets with this. */
export class ToolsetGraph {
  readonly #layout: LayoutPlan;
  readonly #toolNames: ReadonlySet<string>;
  /** Every toolset, with the tools that named it as their own. */
  readonly #joined = new Map<string, string[]>();
  readonly #aliases = new Map<string, string>();
  readonly #members = new Map<string, Set<string>>();
  readonly #patterns = new BoundedCache<string, boolean>(MOST_REMEMBERED_PATTERNS);
  #holders?: Map<string, string[]>;
  #names?: readonly string[];
  #configuring?: ReadonlySet<string>;

  constructor(layout: LayoutPlan, toolNames: Iterable<string>, memberships: Iterable<Membership>) {
    this.#layout = layout;
    this.#toolNames = new Set([...toolNames, ...(layout.externalTools ?? [])]);
    for (const name of layout.externalToolsets ?? []) this.#joined.set(name, []);
    for (const [name, toolset] of Object.entries(layout.toolsets ?? {})) {
      this.#joined.set(name, []);
      for (const alias of toolset.aliases ?? []) this.#aliases.set(alias, name);
    }
    for (const [tool, toolset] of memberships) {
      const name = this.#aliases.get(toolset) ?? toolset;
      const joined = this.#joined.get(name);
      if (joined) joined.push(tool);
      else this.#joined.set(name, [tool]);
    }
  }

  /** Registered and declared tools. */
  get toolNames(): ReadonlySet<string> {
    return this.#toolNames;
  }

  /** Whether a name or a pattern stands for any tool. */
  hasTool(pattern: string): boolean {
    if (!isPattern(pattern)) return this.#toolNames.has(pattern);
    return this.#patterns.obtain(pattern, () => expandPattern(pattern, this.#toolNames).length > 0);
  }

  names(): readonly string[] {
    this.#names ??= [...this.#joined.keys()].sort();
    return this.#names;
  }

  /** The toolsets that have a `config`, or include one that has. */
  get configuring(): ReadonlySet<string> {
    if (this.#configuring) return this.#configuring;
    const includers = new Map<string, string[]>(this.names().map((name) => [name, []]));
    for (const name of this.names())
      for (const included of this.plan(name).includes ?? []) includers.get(included)?.push(name);
    const configuring = new Set(this.names().filter((name) => this.plan(name).config));
    for (const name of configuring) for (const includer of includers.get(name) ?? []) configuring.add(includer);
    this.#configuring = configuring;
    return configuring;
  }

  namesAndAliases(): string[] {
    return [...this.names(), ...this.#aliases.keys()];
  }

  /** The toolset that a name or alias stands for. */
  canonical(name: string): string | undefined {
    return this.#joined.has(name) ? name : this.#aliases.get(name);
  }

  plan(name: string): ToolsetPlan {
    return getOwn(this.#layout.toolsets, name) ?? {};
  }

  /** The tools that a toolset holds without its includes, before `exclude`. */
  ownTools(name: string): string[] {
    const listed = this.plan(name).tools?.flatMap((pattern) => expandPattern(pattern, this.#toolNames)) ?? [];
    return [...new Set([...listed, ...(this.#joined.get(name) ?? [])])];
  }

  members(name: string): ReadonlySet<string> {
    const known = this.#members.get(name);
    if (known) return known;
    for (const toolset of this.withIncludes([name], this.#members)) {
      const { includes = [] } = this.plan(toolset);
      const members = new Set(this.ownTools(toolset));
      for (const included of includes) for (const tool of this.#members.get(included) ?? []) members.add(tool);
      if (this.plan(toolset).exclude)
        for (const tool of members) if (this.excludes(toolset, tool)) members.delete(tool);
      this.#members.set(toolset, members);
    }
    return this.#members.get(name) ?? new Set();
  }

  excludes(toolset: string, tool: string): boolean {
    return this.plan(toolset).exclude?.some((pattern) => matchesPattern(pattern, tool)) ?? false;
  }

  /** The toolsets and all they include, each after what it includes. A loop, as chains may be very long. */
  withIncludes(names: Iterable<string>, skipped?: { has(name: string): boolean }): string[] {
    const ordered: string[] = [];
    const seen = new Set<string>();
    const stack = [...names].reverse().map((name) => ({ name, expanded: false }));
    for (let entry = stack.pop(); entry; entry = stack.pop()) {
      if (entry.expanded) ordered.push(entry.name);
      else if (!seen.has(entry.name) && !skipped?.has(entry.name)) {
        seen.add(entry.name);
        stack.push({ name: entry.name, expanded: true });
        for (const name of this.plan(entry.name).includes?.toReversed() ?? []) stack.push({ name, expanded: false });
      }
    }
    return ordered;
  }

  /** Every toolset that holds the tool, sorted. */
  holdersOf(tool: string): string[] {
    if (!this.#holders) {
      this.#holders = new Map([...this.#toolNames].map((name) => [name, []]));
      for (const name of this.names()) for (const member of this.members(name)) this.#holders.get(member)?.push(name);
    }
    return [...(this.#holders.get(tool) ?? [])];
  }

  /** The chain of includes from a toolset down to one that holds the tool itself. */
  route(toolset: string, tool: string): string[] {
    const route: string[] = [];
    for (let current: string | undefined = toolset; current !== undefined; ) {
      route.push(current);
      if (this.ownTools(current).includes(tool)) break;
      current = this.plan(current).includes?.find((included) => this.members(included).has(tool));
    }
    return route;
  }

  isBundle(name: string): boolean {
    return this.plan(name).bundle ?? name.startsWith("hermes-");
  }

  /** Whether disabling the toolset takes the tool away: a bundle spares the core tools. */
  removes(toolset: string, tool: string): boolean {
    if (!this.members(toolset).has(tool)) return false;
    return !(this.isBundle(toolset) && this.#layout.coreTools?.some((pattern) => matchesPattern(pattern, tool)));
  }
}
