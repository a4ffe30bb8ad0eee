// The runtime cannot escape what a `$expr` gives: by then the author's markup and the arguments are one text.

import { asSchema, propertiesOf } from "../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import { getOwn } from "../../../runtime/core/json/value.js";
import type { Scalar } from "../../source/nodes.js";
import type { ToolContext } from "../context/tool-context.js";
import type { Syntax } from "../jsonata/syntax.js";
import { holdsFreeText } from "../template/placement.js";

const TAG = /<\/?[A-Za-z][^<>]*>/;
const KEEPS_TEXT = new Set<unknown>(["join", "string", "trim", "lowercase", "uppercase"]);

/** A part of the arguments, and the parameter that it is in. */
interface Source {
  schema: JsonSchema;
  name?: string;
}

function alongPath(steps: readonly Syntax[], from: Source): Source[] {
  const [step, ...rest] = steps;
  if (!step) return [from];
  if (step.type !== "name") return sourcesOf(step, from).flatMap((source) => alongPath(rest, source));
  const stated = getOwn(propertiesOf(from.schema), String(step.value));
  const name = from.name ?? String(step.value);
  return stated ? alongPath(rest, { schema: asSchema(stated.items ?? stated), name }) : [];
}

/** The parts of the arguments whose text is in a node's value as it was given. */
function sourcesOf(node: Syntax | undefined, context: Source): Source[] {
  const within = (...parts: unknown[]) => parts.flatMap((part) => sourcesOf(part as Syntax | undefined, context));
  switch (node?.type) {
    case "path":
      return alongPath(node.steps ?? [], context);
    case "variable":
      return node.value === "" ? [context] : [];
    case "binary":
      return node.value === "&" ? within(node.lhs, node.rhs) : [];
    case "template":
      return within(...(node.parts ?? []).map((part) => typeof part === "object" && part.expression));
    case "condition":
      return within(node.then, node.else);
    case "block":
      return within(node.expressions?.at(-1));
    case "function":
      return KEEPS_TEXT.has(node.procedure?.value) ? within(node.arguments?.[0]) : [];
    default:
      return [];
  }
}

export function checkXmlExpression(source: Scalar, tree: unknown, { parameters, report }: ToolContext): void {
  if (!TAG.test(source.spelling)) return;
  const raw = sourcesOf(tree as Syntax, { schema: parameters.schema }).find(({ schema }) => holdsFreeText(schema));
  if (!raw) return;
  report(
    "unescaped_xml",
    source,
    `"${raw.name}" is put into XML as it is, so it could add markup of its own.`,
    `Write the body as text, where {{${raw.name}}} is escaped and {{verbatim ${raw.name}}} is not.`,
  );
}
