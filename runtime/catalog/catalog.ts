import type { RegistryOptions } from "../core/api.js";
import { byName } from "../core/names.js";
import { variablesOf } from "../plan/by-variables.js";
import type { LayoutPlan, ProjectPlan, Template } from "../plan/project.js";
import { aliasOf, allVariablesOf, isSecretOf, requiredVariablesOf, type Tool } from "./tool.js";
import { type Membership, ToolsetGraph } from "./toolset-graph.js";

/** Names of variables. A setting is no secret, but may hold a password. */
export interface Variables {
  secrets: ReadonlySet<string>;
  settings: ReadonlySet<string>;
}

interface Derived {
  graph?: ToolsetGraph;
  graphWithHistory?: ToolsetGraph;
  sorted?: Tool[];
  otherSecrets?: Set<string>;
  variables?: Variables;
  variablesByTool?: Map<Tool, Variables>;
}

/** The tools of one registry and its views. */
export class Catalog {
  readonly layout: LayoutPlan;
  /** Each setting of a private key, once. A key stays one when its tool is taken away. */
  readonly keys: readonly Template[];
  generation = 0;
  readonly #tools = new Map<string, Tool>();
  /** A tool that replaces another stands in the replaced tool's toolsets too. */
  readonly #inherited = new Map<string, Set<string>>();
  /** The toolsets of names that were deregistered: disabling one keeps the name off, whoever registers it next. */
  readonly #history = new Map<string, Set<string>>();
  #derived: Derived = {};

  constructor(project: ProjectPlan, external: RegistryOptions["external"]) {
    for (const tool of project.tools) this.#tools.set(tool.name, tool);
    const keys = project.tools.flatMap((tool) => tool.keys ?? []);
    this.keys = [...new Map(keys.map((key) => [JSON.stringify(key), key])).values()];
    this.layout = {
      ...project.layout,
      externalTools: [...(project.layout.externalTools ?? []), ...(external?.tools ?? [])],
      externalToolsets: [...(project.layout.externalToolsets ?? []), ...(external?.toolsets ?? [])],
    };
  }

  get(name: string): Tool | undefined {
    return this.#tools.get(name);
  }

  get sorted(): readonly Tool[] {
    this.#derived.sorted ??= [...this.#tools.values()].sort(byName);
    return this.#derived.sorted;
  }

  /** The variables that any tool needs or treats as secret. */
  get #variables(): Variables {
    if (this.#derived.variables) return this.#derived.variables;
    const [secrets, settings] = [new Set<string>(), new Set<string>()];
    for (const tool of this.#tools.values()) {
      for (const name of [...(tool.secrets ?? []), ...requiredVariablesOf(tool)])
        (isSecretOf(tool, name) ? secrets : settings).add(name);
    }
    for (const name of secrets) settings.delete(name);
    this.#derived.variables = { secrets, settings };
    return this.#derived.variables;
  }

  /** Those of all tools, with this one's optional variables, and with what it calls public as a mere setting. */
  variablesMetBy(tool: Tool | undefined): Variables {
    if (!tool) return this.#variables;
    this.#derived.variablesByTool ??= new Map();
    const known = this.#derived.variablesByTool.get(tool);
    if (known) return known;
    const shared = this.#variables;
    const names = [...shared.secrets, ...shared.settings, ...allVariablesOf(tool)];
    const isSecret = (name: string) =>
      shared.secrets.has(name) ? !tool.public?.includes(name) : !shared.settings.has(name) && isSecretOf(tool, name);
    const variables = {
      secrets: new Set(names.filter(isSecret)),
      settings: new Set(names.filter((name) => !isSecret(name))),
    };
    this.#derived.variablesByTool.set(tool, variables);
    return variables;
  }

  /** Whether no tool has this variable as a secret of another kind than a private key. */
  isOnlyKey(variable: string): boolean {
    this.#derived.otherSecrets ??= new Set(
      this.sorted.flatMap(({ secrets = [], keys }) => secrets.filter((name) => !variablesOf(keys).includes(name))),
    );
    return !this.#derived.otherSecrets.has(variable);
  }

  get graph(): ToolsetGraph {
    this.#derived.graph ??= new ToolsetGraph(this.layout, this.#tools.keys(), this.#memberships([this.#inherited]));
    return this.#derived.graph;
  }

  get graphWithHistory(): ToolsetGraph {
    if (this.#history.size === 0) return this.graph;
    const memberships = this.#memberships([this.#inherited, this.#history]);
    this.#derived.graphWithHistory ??= new ToolsetGraph(this.layout, this.#tools.keys(), memberships);
    return this.#derived.graphWithHistory;
  }

  *#memberships(extras: Map<string, Set<string>>[]): Iterable<Membership> {
    for (const { name, toolset } of this.#tools.values()) if (toolset !== undefined) yield [name, toolset];
    for (const extra of extras)
      for (const [name, toolsets] of extra) for (const toolset of toolsets) yield [name, toolset];
  }

  /** The tool that an alias stands for. */
  originalOf(name: string): string | undefined {
    return aliasOf(this.#tools.get(name))?.target;
  }

  put(tool: Tool): void {
    const replaced = this.#tools.get(tool.name);
    if (replaced?.toolset !== undefined && replaced.toolset !== tool.toolset) {
      this.#inherited.set(tool.name, new Set([...(this.#inherited.get(tool.name) ?? []), replaced.toolset]));
    }
    this.#tools.set(tool.name, tool);
    this.#changed();
  }

  remove(name: string): boolean {
    const tool = this.#tools.get(name);
    if (!tool) return false;
    const toolsets = new Set([...(this.#history.get(name) ?? []), ...(this.#inherited.get(name) ?? [])]);
    if (tool.toolset !== undefined) toolsets.add(tool.toolset);
    if (toolsets.size > 0) this.#history.set(name, toolsets);
    this.#inherited.delete(name);
    this.#tools.delete(name);
    this.#changed();
    return true;
  }

  #changed(): void {
    this.generation++;
    this.#derived = {};
  }
}
