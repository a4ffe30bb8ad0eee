import type { EntryPlan, ValuePlan } from "../../../../runtime/plan/project.js";
import { type Entry, entriesOf, type Node } from "../../../source/nodes.js";
import type { ToolContext } from "../../context/tool-context.js";
import { lowerEntries } from "../../values/value-tree.js";

const CREDENTIAL_HEADERS = new Set(["authorization", "proxy-authorization", "cookie"]);
/** The HTTP client sets these, and refuses a request that states them. */
const RESERVED = new Set(["content-length", "transfer-encoding", "connection", "keep-alive", "upgrade", "expect"]);

/** The text that the author wrote, without what is filled in. */
function writtenText(plan: ValuePlan): string {
  if ("const" in plan) return String(plan.const);
  return "text" in plan
    ? plan.text.map((part) => (typeof part === "string" ? part : "fallback" in part ? part.fallback : " ")).join("")
    : "";
}

function checkHeader(name: string, { key, value }: Entry, plan: ValuePlan, { report }: ToolContext): void {
  const written = writtenText(plan).trim();
  const takesArguments =
    "value" in plan || ("text" in plan && plan.text.some((part) => typeof part === "object" && !("env" in part)));
  if (RESERVED.has(name)) report("invalid_header", key, `${key.spelling} is set by the HTTP client.`, "Remove it.");
  else if (name === "host" && takesArguments)
    report("invalid_header", value, "An argument cannot set the Host header.", "Use fixed text or a variable.");
  else if (/[^\t\x20-\x7e\xa0-\xff]/.test(written)) {
    report(
      "invalid_header",
      value,
      "A header can hold neither a line break nor characters beyond Latin-1.",
      "Write it on one line, and percent-encode other characters.",
    );
  } else if (
    (name === "authorization" || /api-?key|token|secret/.test(name)) &&
    /(?:^|\s)(?=\S*\d)[\w.~+/=-]{12,}$/.test(written)
  ) {
    report(
      "literal_secret",
      value,
      `${key.spelling} seems to hold a credential, which would be stored in the generated module.`,
      "Move it to a variable, such as ${API_TOKEN}, and set that in .env.",
    );
  }
}

export function lowerHeaders(node: Node | undefined, context: ToolContext): EntryPlan[] {
  const headers = new Map<string, ValuePlan>();
  for (const entry of entriesOf(node)) {
    const name = entry.key.spelling.toLowerCase();
    const [[, plan] = []] = lowerEntries(
      [entry],
      { position: "header", asText: true, credential: CREDENTIAL_HEADERS.has(name) },
      context,
    );
    if (!plan) continue;
    if (headers.has(name))
      context.report(
        "duplicate_key",
        entry.key,
        `The header ${entry.key.spelling} is given twice: case does not matter.`,
        "Remove one.",
      );
    checkHeader(name, entry, plan, context);
    headers.set(name, plan);
  }
  return [...headers];
}
