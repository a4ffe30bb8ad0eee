// Valid JSONata that was written as if it were a template, or in a word processor.
import { isRecord } from "../../../runtime/core/json/value.js";
import type { Scalar } from "../../source/nodes.js";
import { PlaceWithin } from "../../source/scalar-place.js";
import { placeOfToken } from "../checks/jsonata-check.js";
import type { Ast } from "../checks/jsonata-names.js";
import type { ToolContext } from "../context/tool-context.js";
import { asStep } from "../shapes/path-check.js";
import { PLACEHOLDER } from "./jsonata-hints.js";

/** These take text to look for, which may well be a placeholder of someone else's. */
const SEARCHING = new Set(["replace", "contains", "split", "substringBefore", "substringAfter"]);

function* tokensOf(tree: unknown): Iterable<Ast> {
  if (typeof tree !== "object" || tree === null) return;
  const node = tree as Ast;
  if (isRecord(tree) && (node.type === "string" || node.type === "name")) yield node;
  const searches = node.type === "function" && SEARCHING.has(String(node.procedure?.value));
  for (const [key, child] of Object.entries(tree))
    yield* tokensOf(
      searches && key === "arguments"
        ? (child as Ast[])
            .slice(0, 2)
            .filter(({ type }) => type !== "string")
            .concat(child.slice(2))
        : child,
    );
}

export function checkJsonataText(scalar: Scalar, ast: Ast, { report, parameters, used }: ToolContext): void {
  if (!/\{\{|[“”„‘’]/.test(scalar.spelling)) return;
  for (const token of tokensOf(ast)) {
    const text = String(token.value);
    const [written, path = ""] = PLACEHOLDER.exec(text) ?? [];
    // Braces that were written as escapes are meant as text.
    const start = written ? scalar.spelling.lastIndexOf(written, (token.position ?? 0) - 1) : -1;
    if (written && start >= 0) {
      const [name = ""] = path.split(".");
      const value = parameters.entries.has(name) ? `$args.${path}` : path.replace(/^args\./, "$$&");
      if (parameters.entries.has(name)) used.add(name);
      report(
        "template_in_jsonata",
        new PlaceWithin(scalar, start, start + written.length),
        `${written} is plain text here: JSONata is not a template.`,
        text === written
          ? `Write ${value}, without quotes.`
          : `End the text before it and join the parts with &, as in "text " & ${value}.`,
      );
    } else if (token.type === "name" && /^[“”„‘’]/.test(text) && scalar.spelling[(token.position ?? 0) - 1] !== "`")
      report(
        "curly_quotes",
        placeOfToken(scalar, token),
        `Curly quotes are no quotes to JSONata, so ${text} is read as the name of a field.`,
        'Type straight ones, as in "open".',
      );
  }
}

/** Headers are named in lower case, so any other spelling matches nothing. */
export function checkHeaderNames(scalar: Scalar, report: ToolContext["report"]): void {
  if (/\$headers\s*:=/.test(scalar.spelling)) return;
  for (const { 0: whole, 1: written = "", index } of scalar.spelling.matchAll(
    /\$headers\.(`[^`]*`|[A-Za-z]\w*(?:-[A-Za-z]\w*)*)/g,
  )) {
    const step = asStep(written.replaceAll("`", "").toLowerCase());
    if (written === step || written === `\`${step}\``) continue;
    report(
      "path_matches_nothing",
      new PlaceWithin(scalar, index + whole.length - written.length, index + whole.length),
      `${written} matches nothing: headers are named in lower case, and a name with a hyphen needs backticks.`,
      `Write $headers.${step}.`,
    );
  }
}
