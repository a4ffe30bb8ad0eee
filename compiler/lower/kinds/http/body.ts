import type { HttpPlan } from "../../../../runtime/plan/http.js";
import type { EntryPlan, ValuePlan } from "../../../../runtime/plan/project.js";
import { isXmlType } from "../../../../runtime/templates/xml-text.js";
import { type Entry, entriesOf, entryOf, field, type Node, textOf } from "../../../source/nodes.js";
import type { ToolContext } from "../../context/tool-context.js";
import { warnOfUnreadVariable } from "../../literals/typed-value.js";
import { lowerValue } from "../../values/value-tree.js";

type BodyPlan = Pick<HttpPlan, "body" | "bodyType" | "graphql" | "readsFiles">;

function readsFiles(plan: ValuePlan | undefined): boolean {
  if (!plan || "file" in plan) return plan?.file.fromPath === true;
  return "map" in plan ? plan.map.some(([, value]) => readsFiles(value)) : "list" in plan && plan.list.some(readsFiles);
}

function lowerGraphql({ key, value: node }: Entry, settings: Node, context: ToolContext): BodyPlan {
  const { report } = context;
  const method = field(settings, "method");
  const rival =
    entryOf(settings, "body")?.key ??
    entryOf(settings, "body_type")?.key ??
    (method && textOf(method) !== "POST" ? method : undefined);
  if (rival)
    report("conflicting_keys", rival, `"${key.spelling}" makes a POST with a JSON body of its own.`, "Remove this.");
  const [query, variables] = [field(node, "query"), field(node, "variables")];
  const placeholder = /\{\{\s*(\w+)\s*\}\}/.exec(textOf(query) ?? "")?.[1];
  if (query && placeholder && context.parameters.entries.has(placeholder)) {
    report(
      "invalid_body",
      query,
      `A GraphQL query is not a template, so {{${placeholder}}} would be sent as it is.`,
      `Declare $${placeholder} in the query, and give it under "variables".`,
    );
  }
  warnOfUnreadVariable(query, "a GraphQL query", report);
  const map: EntryPlan[] = [["query", { const: textOf(query) ?? "" }]];
  if (variables && /^\s*\{\s*"/.test(textOf(variables) ?? ""))
    report(
      "invalid_body",
      variables,
      "These variables are JSON written as text, so they would be sent as one string.",
      'Write them as a YAML map, as in variables: { id: "{{id}}" }.',
    );
  else if (variables) map.push(["variables", lowerValue(variables, { position: "body", asText: false }, context)]);
  return { body: { map }, graphql: true };
}

function contentTypeOf(settings: Node): Node | undefined {
  return entriesOf(field(settings, "headers")).find(({ key }) => key.spelling.toLowerCase() === "content-type")?.value;
}

/** A label from a variable is known only at run time, so the body's own start has to tell. */
function isXmlBody(body: Node, bodyType: string, settings: Node): boolean {
  if (bodyType !== "text" && !field(body, "$file")) return false;
  const label = textOf(contentTypeOf(settings)) ?? "";
  return isXmlType(label) || (label.startsWith("${") && /^\s*</.test(textOf(body) ?? ""));
}

/** A stated Content-Type only labels the body; `body_type` decides how it is written. */
function checkContentType(settings: Node, bodyType: string, { report }: ToolContext): void {
  const header = contentTypeOf(settings);
  const label = textOf(header) ?? "";
  const labelled = /x-www-form-urlencoded/i.test(label)
    ? "form"
    : /^multipart\/form-data/i.test(label)
      ? "multipart"
      : undefined;
  if (header && labelled && labelled !== bodyType && bodyType !== "text") {
    report(
      "conflicting_keys",
      header,
      `The body would be written as ${bodyType}, and labelled as ${labelled}.`,
      `State "body_type: ${labelled}", which sets this header too.`,
    );
  }
}

function shapeProblem(body: ValuePlan, bodyType: string, node: Node): [message: string, hint: string] | undefined {
  const isTree = "map" in body || "list" in body;
  if (bodyType === "text")
    return isTree
      ? ["A text body is one string, and this is a tree.", "Write it as text, or choose another body_type."]
      : undefined;
  if (bodyType !== "json") {
    const isFields = "map" in body || "expr" in body || "value" in body;
    return isFields
      ? undefined
      : [`A ${bodyType} body is a map of fields.`, 'Write it as in body: { title: "{{title}}" }.'];
  }
  if (!/^\s*(?:\{\s*["'}]|\[\s*["{\d\]])/.test(textOf(node) ?? "")) return undefined;
  return [
    "This body is JSON written as text, so it would be sent as one JSON string.",
    'Write it as a YAML tree, as in body: { title: "{{title}}" }.',
  ];
}

export function lowerBody(settings: Node, method: string, context: ToolContext): BodyPlan {
  const graphql = entryOf(settings, "graphql");
  if (graphql) return lowerGraphql(graphql, settings, context);
  const entry = entryOf(settings, "body");
  const bodyType = textOf(field(settings, "body_type")) ?? "json";
  const stated = bodyType === "json" ? undefined : (bodyType as HttpPlan["bodyType"]);
  if (!entry) return { bodyType: stated };
  // Handlebars cannot even parse most JSON text, so that mistake is named first.
  const early = bodyType === "json" ? shapeProblem({ const: "" }, bodyType, entry.value) : undefined;
  const body = early
    ? undefined
    : lowerValue(
        entry.value,
        {
          position: "body",
          asText: bodyType !== "json",
          files: bodyType === "multipart" ? "anywhere" : "here",
          reader: isXmlBody(entry.value, bodyType, settings) ? { of: "xml" } : undefined,
        },
        context,
      );
  const problem = early ?? (body && shapeProblem(body, bodyType, entry.value));
  if (problem) context.report("invalid_body", entry.value, ...problem);
  else if (method === "GET" || method === "HEAD") {
    context.report(
      "body_with_get",
      entry.key,
      `Most servers ignore or refuse a body with ${method}.`,
      'State "method: POST", or move the values to "params".',
    );
  }
  if (body && !("file" in body)) checkContentType(settings, bodyType, context);
  return { body, bodyType: stated, readsFiles: readsFiles(body) || undefined };
}
