import { ANYTHING } from "../../runtime/arguments/schema-shape.js";
import type { Json } from "../../runtime/core/json/value.js";
import type { ValuePlan } from "../../runtime/plan/project.js";
import type { Report } from "../diagnostics/reporter.js";
import { entriesOf, type Node } from "../source/nodes.js";
import { type DeclaredContext, type ToolContext, withoutParameters } from "./context/tool-context.js";
import { typedValue } from "./literals/typed-value.js";
import { CONTEXT_PLACEHOLDER } from "./template/plain-text.js";
import { lowerValue } from "./values/value-tree.js";

function holdsPlaceholder(node: Node): boolean {
  if (node.kind === "scalar") return CONTEXT_PLACEHOLDER.test(node.spelling);
  return (node.kind === "list" ? node.items : entriesOf(node).map(({ value }) => value)).some(holdsPlaceholder);
}

/** A pin is a template only if it reads the context. Any other is a plain value, braces and all. */
export function lowerContextPin(
  node: Node,
  declared: DeclaredContext,
  report: Report,
): { written: Json; template: ValuePlan } | undefined {
  if (!holdsPlaceholder(node)) return undefined;
  const tool = { kind: "map" as const, entries: new Map(), file: node.file, start: node.start, end: node.end };
  const context = withoutParameters({ report, tool, declared, used: new Set<string>() } as ToolContext);
  const template = lowerValue(node, { position: "local", asText: false }, context);
  if (context.variables.length + context.expressions.length > 0)
    report(
      "invalid_pin",
      node,
      "A pin can read the context, but no variable or expression.",
      "Put the value in the context.",
    );
  return { written: typedValue(node, ANYTHING, () => {}), template };
}
