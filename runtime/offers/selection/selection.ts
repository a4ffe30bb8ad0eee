import type { Catalog } from "../../catalog/catalog.js";
import { matchesPattern } from "../../catalog/name-pattern.js";
import { collectConfig, NO_CONFIG, type ToolsetConfig } from "../../catalog/toolset-config.js";
import type { Environment, Reason, ViewOptions, Warning } from "../../core/api.js";
import { readVariable } from "../../core/environment.js";
import { listNames } from "../../core/names.js";
import { disabledToolReason, disabledToolsetReason, notEnabledReason } from "./reasons.js";
import { readSelection, SelectionError, type SelectionRequest } from "./request.js";

/** Which tools a registry or view asked for. Questions are answered per tool, so that a view is cheap to make. */
export class Selection {
  readonly catalog: Catalog;
  readonly request: SelectionRequest;
  readonly parent: Selection | undefined;
  readonly #env: Environment;
  /** Toolsets that a variable can add to this selection. */
  readonly #forceable: [toolset: string, variable: string][] = [];
  #config?: { key: string; inherited: ToolsetConfig; value: ToolsetConfig };

  constructor(catalog: Catalog, options: ViewOptions, env: Environment, parent?: Selection) {
    this.catalog = catalog;
    this.parent = parent;
    this.#env = env;
    this.request = readSelection(options, catalog.graph, catalog.layout, parent !== undefined);
    if (!parent && this.request.enabled?.toolsets.length) {
      for (const [name, { enableWhenEnv }] of Object.entries(catalog.layout.toolsets ?? {})) {
        if (enableWhenEnv) this.#forceable.push([name, enableWhenEnv]);
      }
    }
    const [conflict] = this.config().conflicts;
    if (conflict) throw new SelectionError(`${conflict.message} Enable one of them, or make the values equal.`);
  }

  /** The toolsets that were asked for, with `all` spelled out. */
  namedToolsets(): readonly string[] {
    const toolsets = this.request.enabled?.toolsets ?? [];
    return toolsets.includes("all") ? this.catalog.graph.names() : toolsets;
  }

  /** The toolsets that `enable_when_env` adds at this moment. */
  forcedToolsets(): string[] {
    return this.#forceable.filter(([, name]) => readVariable(this.#env, name) !== undefined).map(([name]) => name);
  }

  /** Whether this level alone, without its parent, lets the tool in. */
  enables(tool: string): boolean {
    if (!this.request.enabled) return true;
    const { graph } = this.catalog;
    const { toolsets } = this.request.enabled;
    const holds = (toolset: string) =>
      toolset === "all" ? graph.holdersOf(tool).length > 0 : graph.members(toolset).has(tool);
    if (toolsets.some(holds) || this.forcedToolsets().some(holds)) return true;
    const original = this.catalog.originalOf(tool);
    return original !== undefined && this.enables(original);
  }

  /** Adds to `reasons`. */
  whyNotEnabled(tool: string, reasons: Reason[]): Reason[] {
    this.parent?.whyNotEnabled(tool, reasons);
    if (!this.enables(tool)) reasons.push(notEnabledReason(this, tool));
    return reasons;
  }

  whyDisabled(tool: string): Reason[] {
    const reasons = this.parent?.whyDisabled(tool) ?? [];
    if (this.request.disabledTools.length === 0 && this.request.disabledToolsets.size === 0) return reasons;
    for (const pattern of this.request.disabledTools) {
      if (matchesPattern(pattern, tool)) reasons.push(disabledToolReason(tool, pattern));
    }
    for (const [toolset, setting] of this.request.disabledToolsets) {
      if (this.#takes(toolset, tool)) reasons.push(disabledToolsetReason(this, tool, toolset, setting));
    }
    return reasons;
  }

  #takes(disabled: string, tool: string): boolean {
    const graph = this.catalog.graphWithHistory;
    return disabled === "all" ? graph.holdersOf(tool).length > 0 : graph.removes(disabled, tool);
  }

  /** The `config` in force. Variables can force toolsets in at any time, so it is looked up at each use. */
  config(): ToolsetConfig {
    const inherited = this.parent?.config() ?? NO_CONFIG;
    if (!this.request.enabled) return inherited;
    const forced = this.forcedToolsets();
    const key = forced.join();
    if (this.#config?.key !== key || this.#config.inherited !== inherited) {
      const value = collectConfig(this.catalog.graph, [...this.namedToolsets(), ...forced], inherited);
      this.#config = { key, inherited, value };
    }
    return this.#config.value;
  }

  /** Equal for selections with the same `collateral`. Absent if there can be none. */
  get collateralKey(): string | undefined {
    if (!this.request.enabled) return undefined;
    let disabled = "";
    for (let level: Selection | undefined = this; level; level = level.parent)
      for (const toolset of level.request.disabledToolsets.keys()) disabled += ` ${toolset}`;
    return disabled ? `${this.request.enabled.toolsets}${disabled}` : undefined;
  }

  /** The tools that a disabled toolset takes from another. It goes through the smaller of the two. */
  #losses(disabled: string, toolset: string): string[] {
    const members = this.catalog.graph.members(toolset);
    const taken = disabled === "all" ? members : this.catalog.graphWithHistory.members(disabled);
    const candidates = [...(taken.size < members.size ? taken : members)];
    return candidates.filter((tool) => members.has(tool) && this.#takes(disabled, tool));
  }

  /** A warning for each tool that a disabled toolset takes from a toolset that was enabled by name. */
  collateral(): Warning[] {
    const named = this.request.enabled?.toolsets.filter((toolset) => toolset !== "all") ?? [];
    const warnings: Warning[] = [];
    for (let level: Selection | undefined = this; level; level = level.parent) {
      for (const [disabled, setting] of level.request.disabledToolsets) {
        const losers = new Map<string, string[]>();
        for (const toolset of named) {
          for (const tool of this.#losses(disabled, toolset))
            losers.set(tool, [...(losers.get(tool) ?? []), `"${toolset}"`]);
        }
        for (const [tool, toolsets] of losers) {
          const loss = `Disabling toolset "${disabled}" takes ${tool} from the enabled toolset ${listNames(toolsets)}.`;
          const message = `${loss} To keep it, remove "${disabled}" from ${setting}.`;
          warnings.push({ code: "disabled_collateral", message, tool });
        }
      }
    }
    return warnings;
  }
}
