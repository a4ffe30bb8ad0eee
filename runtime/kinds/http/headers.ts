import { ToolFailure } from "../../core/failure.js";
import { type Fields, setOwn } from "../../core/json/value.js";
import type { EntryPlan, ValuePlan } from "../../plan/project.js";
import { toText } from "../../templates/helpers.js";
import type { RenderInput, TextRule } from "../../templates/template.js";
import { blameFor, renderValue } from "../../templates/value-tree.js";

const UNSENDABLE = /[^\t\x20-\x7e\xa0-\xff]/;
/** The lookbehind keeps a long run of inner spaces from taking quadratic time. */
const PADDING = /^[ \t\r\n]+|(?<![ \t\r\n])[ \t\r\n]+$/g;

const headerRule: TextRule = (text) => {
  if (/[\r\n]/.test(text)) return "must not hold a line break, as it is sent in a header";
  if (UNSENDABLE.test(text)) return "must hold printable Latin-1 characters only, as it is sent in a header";
  return undefined;
};

const cookieRule: TextRule = (text) =>
  text.includes(";") ? 'must not hold ";", as it is sent in a cookie' : headerRule(text);

const paddingRule: TextRule = (text) =>
  /^[ \t]|[ \t]$/.test(text) ? "must not start or end with a space, which a header would drop" : undefined;

function renderHeader(name: string, plan: ValuePlan, input: RenderInput): string | undefined {
  let lastArgument: string | undefined;
  let firstArgument: string | undefined;
  const rule: TextRule = (text) => {
    // An empty argument leaves its neighbour at the edge.
    firstArgument ||= text;
    lastArgument = text || lastArgument;
    return name === "cookie" ? cookieRule(text) : headerRule(text);
  };
  const value = renderValue(plan, input, rule);
  if (value === undefined) return undefined;
  const text = toText(value);
  const edges = [
    text.startsWith(firstArgument ?? "\n") && firstArgument?.[0],
    text.endsWith(lastArgument ?? "\n") && lastArgument?.at(-1),
  ];
  const refusal =
    "value" in plan ? (headerRule(text) ?? paddingRule(text)) : paddingRule(edges.filter(Boolean).join(""));
  if (refusal) {
    input.problems.push({ path: blameFor(plan, input), text: refusal });
    return undefined;
  }
  // A token read from a file often ends in a line break.
  const trimmed = "value" in plan ? text : text.replace(PADDING, "");
  if (!UNSENDABLE.test(trimmed)) return trimmed;
  const variables =
    "text" in plan ? plan.text.flatMap((part) => (typeof part === "object" && "env" in part ? part.env : [])) : [];
  const cause = `a line break or a character beyond Latin-1. Check ${variables.join(" and ") || "its variables"}`;
  throw new ToolFailure("unavailable", `The header ${name} cannot be sent: it holds ${cause}.`);
}

export function renderHeaders(entries: readonly EntryPlan[] | undefined, input: RenderInput): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [name, plan] of entries ?? []) {
    const value = renderHeader(name, plan, input);
    if (value !== undefined) setOwn(headers, name, value);
  }
  return headers;
}

/** The values that choose a page. A token is the server's own text, which may be anything. */
export function pagingHeaders(values: Fields): Record<string, string> {
  const entries = Object.entries(values).map(([name, value]) => {
    const text = typeof value === "object" ? JSON.stringify(value) : String(value);
    const problem = headerRule(text);
    if (problem) throw new ToolFailure("invalid_response", `The token for ${name} ${problem}.`);
    return [name, text];
  });
  return Object.fromEntries(entries);
}
