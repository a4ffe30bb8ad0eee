// Checks on where a placeholder stands in its text, and the escaping that follows from that.

import { branchesOf, typesOf } from "../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import type { Operand, PlaceholderPart, Template } from "../../../runtime/plan/project.js";
import type { Report } from "../../diagnostics/reporter.js";
import type { LoweredTemplate, Position } from "./lowering.js";
import type { Reference } from "./references.js";

const WORD = /[\p{L}\p{N}]/u;
const OPERATOR = /[=~]\s*["']?$/;
/** In a command, a bare `=` is mostly a setting or prose, as in `KEY=value` or a commit message. */
const COMPARISON = /(?:[=~]\s*["']|(?:[=!]=|[=!]~)\s*)$/;
const OPEN_TAG = /<[\w:-]+\s[^<>]*$/;
const SQL_STATEMENT = /\b(?:SELECT\s.{0,2000}?\bFROM|INSERT\s+INTO|UPDATE\s.{0,200}?\bSET|DELETE\s+FROM)\b/s;

function usesHelper(operand: Operand, ...names: string[]): boolean {
  return "helper" in operand && names.includes(operand.helper);
}

function nameOf(operand: Operand): string {
  if ("helper" in operand) return operand.operands[0] ? nameOf(operand.operands[0]) : "name";
  if ("context" in operand) return `@context.${operand.context.join(".")}`;
  return "arg" in operand ? operand.arg.join(".") : ("item" in operand && operand.item.join(".")) || "this";
}

function isFreeText({ operand, schema }: Reference): boolean {
  if ("literal" in operand || usesHelper(operand, "quote", "verbatim", "base64", "json", "eq")) return false;
  return holdsFreeText(schema);
}

export function holdsFreeText(schema: JsonSchema): boolean {
  return (branchesOf(schema) ?? [schema]).some((branch) => {
    const isConstrained = ["enum", "const", "pattern", "format"].some((keyword) => keyword in branch);
    return !isConstrained && (typesOf(branch).length === 0 || typesOf(branch).includes("string"));
  });
}

/** Follows the literal text, to learn what comes just before each placeholder and which quotes enclose it. */
class TextScan {
  readonly before = new Map<PlaceholderPart, string>();
  readonly enclosing = new Map<PlaceholderPart, "'" | '"'>();
  literals = "";
  #recent = "";
  #quote: "'" | '"' | undefined;
  #unclosed: PlaceholderPart[] = [];

  constructor(readonly inUrl: boolean) {}

  #literal(text: string): void {
    for (let at = 0; at < text.length; at++) {
      const character = text[at] as string;
      const isApostrophe =
        character === "'" && WORD.test(text[at - 1] ?? this.#recent.slice(-1)) && WORD.test(text[at + 1] ?? "");
      if (character === "\\") at++;
      else if (character === this.#quote && !isApostrophe) {
        for (const part of this.#unclosed.splice(0)) this.enclosing.set(part, character);
        this.#quote = undefined;
      } else if ((character === "'" || character === '"') && !isApostrophe) this.#quote ??= character;
    }
    this.literals += text;
    this.#recent = (this.#recent + text).slice(-200);
  }

  walk(template: Template): void {
    for (const part of template) {
      if (typeof part === "string") this.#literal(part);
      else if ("env" in part) this.#recent += "x";
      else if ("put" in part) {
        // In a URL, only what follows the pair's own "=" is the value.
        this.before.set(part, this.inUrl ? this.#recent.replace(/^.*[?&][^=]*=?/s, "") : this.#recent);
        if (this.#quote) this.#unclosed.push(part);
        this.#recent += "x";
      } else {
        const [recent, quote] = [this.#recent, this.#quote];
        this.walk(part.do ?? []);
        if (!part.else) continue;
        [this.#recent, this.#quote] = [recent, quote];
        this.walk(part.else);
      }
    }
  }
}

/** What is known of the program or the server that will read a text. */
export interface Reader {
  /** `argv` is one element of it, and `xml` a body that is labelled as XML. */
  of: "argv" | "stdin" | "xml";
  isSqlClient?: boolean;
}

function isSql(text: string, { of, isSqlClient }: Reader): boolean {
  return of !== "xml" && SQL_STATEMENT.test(isSqlClient ? text.toUpperCase() : text);
}

/** Whether the text before a placeholder, in a body or a command, ends in an operator of some query language. */
function endsInOperator(before: string, position: Position, reader: Reader | undefined): boolean {
  // An attribute's value is escaped by the runtime.
  if (reader?.of === "xml" && /<[^<>]*$/.test(before.replace(/^.*<!\[CDATA\[.*$/s, ""))) return false;
  if (!reader || reader.of === "xml") return (position === "body" || reader !== undefined) && OPERATOR.test(before);
  // In `--name=value`, the program takes all that follows as one value.
  const value = before.replace(/^-[\w.-]*=/, "");
  return (reader.isSqlClient && /\s/.test(value) ? OPERATOR : COMPARISON).test(value);
}

/** For placeholders inside longer text. A URL's parts must already know their positions. */
export function checkPlacement(
  { template, facts }: LoweredTemplate,
  position: Position,
  report: Report,
  reader?: Reader,
): void {
  const scan = new TextScan(position === "url");
  scan.walk(template);
  const inSql = reader !== undefined && isSql(scan.literals, reader);
  for (const [part, before] of scan.before) {
    const { place, reference } = facts.get(part) ?? {};
    if (!place || !reference) continue;
    for (const path of reference.optional) {
      const name = path.replace(/^\d+:/, "");
      const message = `"${name}" is optional, but this text needs it, so a call without it is refused.`;
      report(
        "optional_in_text",
        place,
        message,
        `Wrap its clause in {{#if ${name}}}...{{/if}}, give it a default, or make it required.`,
      );
    }
    const inQuery = position === "query" || part.at === "query";
    const quote = scan.enclosing.get(part);
    if (inQuery && quote && !usesHelper(part.put, "verbatim")) part.within = quote;
    const followsOperator = inQuery ? !quote && /[=~]\s*$/.test(before) : endsInOperator(before, position, reader);
    if ((followsOperator || inSql) && isFreeText(reference)) {
      const name = nameOf(part.put);
      const style = inSql ? ' style="sql"' : "";
      const hint =
        reader && reader.of !== "xml" && OPEN_TAG.test(before)
          ? `A command's text is not escaped for XML. Give "${name}" a pattern that allows no markup, or write {{verbatim ${name}}}.`
          : `Write {{quote ${name}${style}}}${quote ? " in place of the quotes" : ""}, or {{verbatim ${name}}} if the caller may write any syntax here.`;
      const where = followsOperator ? "straight after an operator" : "inside an SQL statement";
      report(
        "unquoted_search_text",
        place,
        `"${name}" is free text ${where}, so it could change the meaning of the query.`,
        hint,
      );
    }
  }
}

/** `segments` anywhere but in a URL's path would silently do nothing. */
export function checkSegments({ facts }: LoweredTemplate, report: Report): void {
  for (const [part, { place }] of facts) {
    if (typeof part === "object" && "put" in part && usesHelper(part.put, "segments") && part.at !== "path") {
      report("helper_misuse", place, '"segments" applies only in the path of a url.', `Write {{${nameOf(part.put)}}}.`);
    }
  }
}
