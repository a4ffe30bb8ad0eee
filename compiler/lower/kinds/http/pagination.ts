import { typesOf } from "../../../../runtime/arguments/schema-shape.js";
import { getOwn } from "../../../../runtime/core/json/value.js";
import type { HttpPlan, PaginationPlan } from "../../../../runtime/plan/http.js";
import {
  type Entry,
  entryOf,
  field,
  flagOf,
  isDamaged,
  type Node,
  numberOf,
  scalarOf,
  textOf,
} from "../../../source/nodes.js";
import type { Settings, ToolContext } from "../../context/tool-context.js";
import { lowerExpression } from "../../values/expression.js";
import { lowerValue } from "../../values/value-tree.js";

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

function lowerMaxItems(
  node: Node | undefined,
  context: ToolContext,
): Pick<PaginationPlan, "maxItems" | "freeArgument"> {
  if (!node || numberOf(node) !== undefined) return { maxItems: numberOf(node) };
  const usedElsewhere = new Set(context.used);
  const plan = lowerValue(node, { position: "body", asText: false }, context);
  const [name = "", deeper] = "value" in plan && "arg" in plan.value ? plan.value.arg : [];
  const schema = getOwn(context.parameters.schema.properties, name);
  const isNumber =
    schema && (deeper !== undefined || typesOf(schema).some((type) => type === "integer" || type === "number"));
  if ("value" in plan && (isNumber || "literal" in plan.value))
    return { maxItems: plan.value, freeArgument: usedElsewhere.has(name) || deeper ? undefined : name };
  context.report(
    "invalid_pagination",
    node,
    '"max_items" is a number, or one placeholder of an integer parameter.',
    'Write it as in max_items: "{{limit}}".',
  );
  return {};
}

function problemWith(node: Node, plan: HttpPlan): [key: string | undefined, message: string, hint: string] | undefined {
  const has = (key: string) => field(node, key) !== undefined;
  const type = textOf(field(node, "type"));
  const inBody = textOf(field(node, "in")) === "body";
  if (node.kind !== "map")
    return [
      undefined,
      'There is no "pagination" in a _service.yaml above this tool to turn on.',
      "State it here, as in pagination: { type: link }.",
    ];
  if (!type) return [undefined, 'This pagination has no "type".', "Add one of link, cursor, page and offset."];
  if (type === "cursor" && !(has("next") && has("param")))
    return [
      undefined,
      'Cursor pagination needs "next" and "param".',
      "Say where the token is in a reply and which parameter takes it, as in next: meta.next_cursor and param: cursor.",
    ];
  if (flagOf(field(node, "repeats")) && type !== "cursor" && type !== "link")
    return ["repeats", `A ${type} is counted, so it cannot repeat.`, 'Remove "repeats", or use "type: cursor".'];
  const badName = ["param", "size_param"].find((key) => !HEADER_NAME.test(textOf(field(node, key)) ?? "name"));
  if (textOf(field(node, "in")) === "header" && badName)
    return [badName, "This is not the name of a header.", "Give the bare name, such as X-Page-Token."];
  if (has("size_param") && !has("size"))
    return ["size_param", '"size_param" has no "size" to send.', 'Add "size", the number of items on a page.'];
  if ((type === "page" || type === "offset") && has("start") && numberOf(field(node, "start")) === undefined)
    return ["start", `The first ${type} must be a number.`, "Write 0 or 1."];
  if (
    inBody &&
    (plan.bodyType === "text" || plan.method === "GET" || (plan.body && ("file" in plan.body || "list" in plan.body)))
  ) {
    return [
      "in",
      "Paging in the body needs a request whose body is a map.",
      'Use "in: query", or give the tool such a body and "method: POST".',
    ];
  }
  return undefined;
}

/** It must be lowered after the rest of the request, to know whether the argument of `max_items` has another use. */
export function lowerPagination(settings: Settings, plan: HttpPlan, context: ToolContext): PaginationPlan | undefined {
  const { key, value: node } = entryOf(settings, "pagination") as Entry;
  const [culprit, message, hint = ""] = problemWith(node, plan) ?? [];
  if (message && !isDamaged(node) && !isDamaged(settings))
    context.report("invalid_pagination", (culprit && entryOf(node, culprit)?.key) || key, message, hint);
  const type = textOf(field(node, "type")) as PaginationPlan["type"];
  const expression = (name: string) => {
    const scalar = scalarOf(field(node, name));
    return scalar && lowerExpression(scalar, "reply", context).plan;
  };
  const inHeader = textOf(field(node, "in")) === "header";
  const inVariables = plan.graphql && !inHeader && textOf(field(node, "in")) !== "query";
  const parameter = (name: string | undefined) =>
    name && inVariables ? `variables.${name}` : inHeader ? name?.toLowerCase() : name;
  const start = field(node, "start");
  return {
    type,
    items: expression("items"),
    next: expression("next"),
    total: expression("total"),
    param: type === "link" ? undefined : parameter(textOf(field(node, "param")) ?? type),
    inBody: inVariables || textOf(field(node, "in")) === "body" || undefined,
    inHeader: inHeader || undefined,
    repeats: flagOf(field(node, "repeats")) || undefined,
    start: type === "link" ? undefined : (numberOf(start) ?? textOf(start)),
    size: numberOf(field(node, "size")),
    sizeParam: parameter(textOf(field(node, "size_param"))),
    maxPages: numberOf(field(node, "max_pages")),
    ...lowerMaxItems(field(node, "max_items"), context),
  };
}
