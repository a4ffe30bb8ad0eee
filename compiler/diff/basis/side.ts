import type { ToolsetGraph } from "../../../runtime/catalog/toolset-graph.js";
import type { LayoutPlan, ProjectPlan, ToolPlan } from "../../../runtime/plan/project.js";
import { toolsUsedBy } from "../../../runtime/plan/uses.js";
import { graphOf } from "../../lower/layout.js";
import type { LoweredTool } from "../../lower/tool.js";
import type { Mapping } from "../../source/nodes.js";
import { obtain, union } from "./sets.js";

export interface Compiled {
  project: ProjectPlan;
  tools: ReadonlyMap<string, LoweredTool>;
  layoutSource?: Mapping;
}

const isAlwaysHidden = ({ overrides }: ToolPlan) => {
  const deciding = overrides?.findLast(
    ({ hide, env, notEnv, tools, notTools }) => hide === false || (hide && !(env ?? notEnv ?? tools ?? notTools)),
  );
  return deciding?.hide === true;
};

/** The project before a change, or after it. */
export class Side {
  readonly plans: ReadonlyMap<string, ToolPlan>;
  readonly layout: LayoutPlan;
  readonly graph: ToolsetGraph;
  readonly #usable = new Map<string, boolean>();
  readonly #offered = new Map<string, ReadonlySet<string>>();
  readonly #own = new Map<string, ReadonlySet<string>>();
  readonly #needed = new Map<string, string[]>();
  readonly #faces = new Map<string, string[]>();

  constructor(readonly compiled: Compiled) {
    const { tools, layout } = compiled.project;
    this.plans = new Map(tools.map((tool) => [tool.name, tool]));
    this.layout = layout;
    this.graph = graphOf(layout, tools);
    for (const { name, bases = [] } of tools) for (const base of bases) obtain(this.#faces, base, () => []).push(name);
  }

  /** The tools that extend it, at any depth. */
  facesOf = (base: string): readonly string[] => this.#faces.get(base) ?? [];

  #isDisabled(tool: string): boolean {
    const { graph, layout } = this;
    const takes = (toolset: string) =>
      toolset === "all" ? graph.holdersOf(tool).length > 0 : graph.removes(toolset, tool);
    return layout.disabledToolsets?.some(takes) ?? false;
  }

  #isUsable(name: string): boolean {
    return obtain(this.#usable, name, () => {
      const plan = this.plans.get(name);
      if ([name, ...(plan?.bases ?? [])].some((tool) => this.#isDisabled(tool))) return false;
      const canRun = plan?.executions.some((one) => toolsUsedBy(one).needs.every((tool) => this.#isUsable(tool)));
      return !plan || (canRun === true && !isAlwaysHidden(plan));
    });
  }

  /** Why no selection would give it to a model. */
  barrierOf(name: string): string {
    const plan = this.plans.get(name);
    if (plan?.internal) return "internal";
    if ([name, ...(plan?.bases ?? [])].some((tool) => this.#isDisabled(tool))) return "disabled";
    return plan && isAlwaysHidden(plan) ? "hidden" : "held back by a tool that it needs";
  }

  /** Whether some environment and selection would give it to a model. */
  canOffer(name: string): boolean {
    return this.graph.toolNames.has(name) && !this.plans.get(name)?.internal && this.#isUsable(name);
  }

  offeredBy(toolset: string): ReadonlySet<string> {
    return obtain(
      this.#offered,
      toolset,
      () => new Set([...this.graph.members(toolset)].filter((tool) => this.canOffer(tool))),
    );
  }

  ownTools(toolset: string): ReadonlySet<string> {
    return obtain(this.#own, toolset, () => new Set(this.graph.ownTools(toolset)));
  }

  /** The tool and all that it cannot run without, at any depth. */
  withNeeded(name: string): string[] {
    return obtain(this.#needed, name, () => {
      const direct = this.plans.get(name)?.executions.flatMap((execution) => toolsUsedBy(execution).needs);
      return union([name], ...union(direct).map((tool) => this.withNeeded(tool)));
    });
  }
}

export interface Sides {
  before: Side;
  after: Side;
}
