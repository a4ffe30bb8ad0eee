// toolsets.yaml: checks its names against the tools, and lowers it.

import { expandPattern, isPattern } from "../../runtime/catalog/name-pattern.js";
import { type Membership, meansEveryToolset, ToolsetGraph } from "../../runtime/catalog/toolset-graph.js";
import { suggest } from "../../runtime/core/names.js";
import type { LayoutPlan, ToolsetPlan } from "../../runtime/plan/project.js";
import type { Report } from "../diagnostics/reporter.js";
import { entriesOf, field, flagOf, type Mapping, type Node, namesOf, scalarsOf, textOf } from "../source/nodes.js";
import { type DeclaredContext, unlessEmpty } from "./context/tool-context.js";
import { lowerConfig } from "./pins.js";
import { lowerPolicy, policyOf } from "./policy.js";
import type { LoweredTool } from "./tool.js";

/** Tools and toolsets that a file with a syntax error seems to define. Naming them is not a second mistake. */
export interface Presumed {
  tools: string[];
  toolsets: string[];
}

export function graphOf(layout: LayoutPlan, tools: readonly { name: string; toolset?: string }[]): ToolsetGraph {
  const memberships = tools.flatMap(({ name, toolset }): Membership[] =>
    toolset === undefined ? [] : [[name, toolset]],
  );
  return new ToolsetGraph(
    layout,
    tools.map(({ name }) => name),
    memberships,
  );
}

function checkAliases(root: Mapping | undefined, report: Report): void {
  const toolsets = entriesOf(field(root, "toolsets"));
  const taken = new Set([
    ...toolsets.map(({ key }) => key.spelling),
    ...(namesOf(field(root, "external_toolsets")) ?? []),
    "all",
  ]);
  for (const alias of toolsets.flatMap(({ value }) => scalarsOf(field(value, "aliases")))) {
    if (taken.has(alias.spelling))
      report("duplicate_name", alias, `"${alias.spelling}" already names a toolset.`, "Choose another alias.");
    taken.add(alias.spelling);
  }
}

class NameCheck {
  constructor(
    readonly graph: ToolsetGraph,
    readonly report: Report,
  ) {}

  tools(node: Node | undefined): string[] | undefined {
    const { graph, report } = this;
    for (const scalar of scalarsOf(node)) {
      const name = scalar.spelling;
      if (expandPattern(name, graph.toolNames).length > 0) continue;
      const advice = () => suggest(name.replaceAll("*", ""), graph.toolNames, "tools");
      if (isPattern(name)) report("pattern_matches_nothing", scalar, `The pattern "${name}" matches no tool.`, advice);
      else
        report(
          "unknown_tool",
          scalar,
          `Unknown tool "${name}".`,
          graph.canonical(name)
            ? `"${name}" is a toolset: list it under "includes".`
            : () => `${advice()} A tool that is registered in code goes in "external_tools".`,
        );
    }
    return namesOf(node);
  }

  toolsets(node: Node | undefined, allowsAll: boolean): string[] {
    const names = scalarsOf(node).flatMap((scalar) => {
      const name = scalar.spelling;
      const toolset = allowsAll && meansEveryToolset(name) ? "all" : this.graph.canonical(name);
      if (toolset !== undefined) return toolset;
      const hint = meansEveryToolset(name)
        ? 'For every tool, write tools: ["*"].'
        : this.graph.toolNames.has(name)
          ? `"${name}" is a tool, not a toolset.`
          : () => suggest(name, this.graph.namesAndAliases(), "toolsets");
      this.report("unknown_toolset", scalar, `Unknown toolset "${name}".`, hint);
      return [];
    });
    return [...new Set(names)];
  }
}

export function lowerLayout(
  root: Mapping | undefined,
  tools: ReadonlyMap<string, LoweredTool>,
  presumed: Presumed,
  declared: DeclaredContext,
  report: Report,
): LayoutPlan {
  checkAliases(root, report);
  for (const name of scalarsOf(field(root, "external_tools"))) {
    if (tools.has(name.spelling))
      report(
        "duplicate_name",
        name,
        `"${name.spelling}" is defined in YAML, so it is not external.`,
        "Remove it from this list.",
      );
  }
  const entries = entriesOf(field(root, "toolsets"));
  const externalTools = namesOf(field(root, "external_tools"));
  const externalToolsets = namesOf(field(root, "external_toolsets"));
  const outline = {
    toolsets: Object.fromEntries(
      entries.map(({ key, value }) => [key.spelling, { aliases: namesOf(field(value, "aliases")) }]),
    ),
    externalTools: [...(externalTools ?? []), ...presumed.tools],
    externalToolsets: [...(externalToolsets ?? []), ...presumed.toolsets],
  };
  const check = new NameCheck(
    graphOf(
      outline,
      [...tools.values()].map(({ plan }) => plan),
    ),
    report,
  );
  const lowerToolset = (node: Node): ToolsetPlan => ({
    description: textOf(field(node, "description"))?.trim(),
    tools: check.tools(field(node, "tools")),
    includes: unlessEmpty(check.toolsets(field(node, "includes"), false)),
    exclude: check.tools(field(node, "exclude")),
    aliases: namesOf(field(node, "aliases")),
    config: unlessEmpty(lowerConfig(field(node, "config"), tools, check.graph.toolNames, declared, report)),
    enableWhenEnv: textOf(field(node, "enable_when_env")),
    scopes: unlessEmpty(namesOf(field(node, "scopes")) ?? []),
    bundle: flagOf(field(node, "bundle")),
  });
  const platforms = entriesOf(field(root, "platform_toolsets")).map(({ key, value }) => [
    key.spelling,
    check.toolsets(value, true),
  ]);
  return {
    context: Object.keys(declared.names).length > 0 ? declared.names : undefined,
    toolsets:
      entries.length > 0
        ? Object.fromEntries(entries.map(({ key, value }) => [key.spelling, lowerToolset(value)]))
        : undefined,
    externalTools,
    externalToolsets,
    coreTools: check.tools(field(root, "core_tools")),
    policy: lowerPolicy(policyOf(root, report), report),
    platforms: platforms.length > 0 ? Object.fromEntries(platforms) : undefined,
    disabledToolsets: unlessEmpty(check.toolsets(field(root, "disabled_toolsets"), true)),
  };
}
