// One statement's template: what each placeholder is bound as, and the mistakes that need no database to be found.
import { allowedValues, asSchema, branchesOf, typesOf } from "../../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../../runtime/core/api.js";
import {
  codeOf,
  type EngineName,
  LEXICONS,
  secondStatementAt,
  UNKNOWN_LEXICONS,
  verbOf,
} from "../../../../runtime/core/sql-text.js";
import type { Operand, PlaceholderPart, Template } from "../../../../runtime/plan/project.js";
import type { Binding } from "../../../../runtime/plan/sql.js";
import type { Report } from "../../../diagnostics/reporter.js";
import type { Scalar } from "../../../source/nodes.js";
import type { ToolContext } from "../../context/tool-context.js";
import { type Facts, lowerTemplate } from "../../template/lowering.js";

const SLOT = "\0";
/** How much of the text on either side of a placeholder is looked at. */
const REACH = 200;
const ENDS_TRANSACTION = /^\s*(?:begin(?!\s+not\s+atomic)|start\s+transaction|commit|end|abort|rollback(?!\s+to\b))\b/i;

const helperOf = (operand: Operand) => ("helper" in operand ? operand.helper : undefined);

function nameOf(operand: Operand | undefined): string {
  if (operand && "helper" in operand) return nameOf(operand.operands[0]);
  if (operand && "context" in operand) return `@context.${operand.context.join(".")}`;
  return operand && "arg" in operand ? operand.arg.join(".") : "this";
}

const branchesIn = (schema: JsonSchema) => branchesOf(schema) ?? [schema];
const typesIn = (schema: JsonSchema) =>
  [...new Set(branchesIn(schema).flatMap(typesOf))].filter((type) => type !== "null");

function bindingOf(schema: JsonSchema): Binding {
  const list = branchesIn(schema).find((branch) => typesOf(branch).includes("array"));
  const item = list ? asSchema(list.items) : schema;
  const [only, other] = typesIn(item);
  const isInstant = [item, ...branchesIn(item)].some(({ format }) => format === "date-time");
  const type =
    other === undefined && (only === "integer" || only === "number" || only === "boolean") ? only : undefined;
  return { ...(type && { type }), ...(list && { isList: true }), ...(isInstant && { isInstant }) };
}

/** The text with every branch in it, one after another, and a slot for each placeholder. */
class Flattened {
  text = "";
  readonly slots = new Map<PlaceholderPart, number>();

  add(template: Template): this {
    for (const part of template) {
      if (typeof part === "string") this.text += part;
      else if ("put" in part) {
        this.slots.set(part, this.text.length);
        this.text += SLOT;
      } else if (!("env" in part)) this.add(part.do ?? []).add(part.else ?? []);
    }
    return this;
  }
}

function checkHelper({ put }: PlaceholderPart, { place, reference }: Facts, isWhole: boolean, report: Report): void {
  const [helper, name] = [helperOf(put), nameOf(put)];
  if (helper === "verbatim" && !isWhole) {
    const hint = `Write {{${name}}} for a value, or {{identifier ${name}}} for a name.`;
    report("helper_misuse", place, '"verbatim" must be the whole query, as it could change what the rest means.', hint);
  } else if (helper === "quote") {
    report("helper_misuse", place, "A value is bound, so the quotes would become a part of it.", `Write {{${name}}}.`);
  } else if (helper === "identifier") {
    const isListed = allowedValues(reference?.schema ?? {})?.every(
      (value) => value === null || typeof value === "string",
    );
    const hint = `Give "${name}" an enum of the names that a call may choose from.`;
    if (!isListed) report("helper_misuse", place, '"identifier" needs a parameter with an enum of names.', hint);
  }
  if (helper !== "identifier" && helper !== "verbatim") return;
  for (const path of reference?.optional ?? [])
    report(
      "optional_in_text",
      place,
      `"${path}" is optional, but the query needs it, so a call without it is refused.`,
      `Wrap its clause in {{#if ${path}}}...{{/if}}, give it a default, or make it required.`,
    );
}

function reportHidden(
  { put }: PlaceholderPart,
  { place }: Facts,
  { text }: Flattened,
  code: string,
  at: number,
  report: Report,
) {
  const name = nameOf(put);
  const written = helperOf(put) === "identifier" ? `{{identifier ${name}}}` : `{{${name}}}`;
  const isAlone = /^(['"`])\0\1$/.test(text.slice(at - 1, at + 2));
  const [where, hint] =
    code[at] === " "
      ? ["a comment", "Remove it from the comment, or use a template's comment: {{! ... }}."]
      : isAlone
        ? ["quotes", `Write ${written} without the quotes.`]
        : [
            "quotes",
            `Join the parts in SQL, as in '%' || ${written} || '%', or for MySQL concat('%', ${written}, '%').`,
          ];
  report("quoted_placeholder", place, `This placeholder is inside ${where}, where no value can be bound.`, hint);
}

function checkSurroundings(
  { put, bound }: PlaceholderPart,
  { place }: Facts,
  before: string,
  after: string,
  report: Report,
) {
  const name = nameOf(put);
  const isEnclosed = /\(\s*$/.test(before) && /^\s*\)/.test(after);
  const isAfterIn = /\bin\s*\((?!\s*(?:select|with|values)\b)[^()]*$/i.test(before);
  if (
    (bound?.isList && !isEnclosed && (isAfterIn || /\bin\s*$/i.test(before))) ||
    (helperOf(put) === "join" && isAfterIn)
  ) {
    const message = "This list is bound as one value. Only a list that stands alone between parentheses is expanded.";
    report("bound_as_value", place, message, `Write in ({{${name}}}).`);
  } else if (
    /\b(?:order|group)\s+by\s+$/i.test(before) &&
    /^\s*(?:$|[,;)\0]|(?:asc|desc|limit|order|having)\b)/i.test(after)
  ) {
    const hint = `Write {{identifier ${name}}}, and give "${name}" an enum.`;
    report(
      "bound_as_value",
      place,
      "This is bound as a value, which is the same for every row, not as a column's name.",
      hint,
    );
  }
}

function checkText(scalar: Scalar, template: Template, codes: string[], report: Report): void {
  const inAll = (test: (code: string) => boolean) => codes.every(test);
  const hasBranches = template.some((part) => typeof part === "object" && "else" in part);
  const invalid = (message: string, hint: string) => report("invalid_query", scalar, message, hint);
  if (inAll((code) => !/[^\s;]/.test(code))) invalid("This query is empty.", "Write a statement.");
  else if (scalar.spelling.includes(SLOT)) invalid("This query holds a NUL character.", "Remove it.");
  else if (inAll((code) => ENDS_TRANSACTION.test(code)))
    invalid("A query cannot begin or end a transaction.", "Remove it. A list of statements runs as one transaction.");
  else if (!hasBranches && inAll((code) => secondStatementAt(code) >= 0))
    invalid("This text holds more than one statement.", 'Make "query" a list, with one statement in each item.');
  else if (inAll((code) => verbOf(code) !== "create" && /(?<![\w$])\$\d|[=<>(,]\s*\?/.test(code)))
    invalid("This query has a parameter mark, such as $1 or ?, which gets no value.", "Write a placeholder: {{name}}.");
}

/** `verb` is the statement's first word, if that is the author's. */
export function lowerStatement(
  scalar: Scalar,
  engine: EngineName | undefined,
  isOnlyOne: boolean,
  context: ToolContext,
): { template: Template; verb: string } {
  const { report } = context;
  const { template, facts, broken } = lowerTemplate(scalar, "sql", { ...context, variables: [] });
  const flattened = new Flattened().add(template);
  const codes = (engine ? [LEXICONS[engine]] : UNKNOWN_LEXICONS).map((lexicon) => codeOf(flattened.text, lexicon));
  const lowered = { template, verb: verbOf(codes[0] ?? "") };
  if (broken) return lowered;
  const parts = template.filter((part) => typeof part !== "string" || part.trim() !== "");
  let hasVariable = false;
  for (const [part, known] of facts) {
    if (typeof part === "string") continue;
    if ("env" in part) {
      const hint = `Write the text out, or use a parameter and pin it in toolsets.yaml. For the characters themselves, write $\${${part.env}}.`;
      report("invalid_query", known.place, "A variable cannot stand in a query.", hint);
      hasVariable = true;
    }
    if (!("put" in part)) continue;
    const helper = helperOf(part.put);
    if (helper !== "identifier" && helper !== "verbatim") part.bound = bindingOf(known.reference?.schema ?? {});
    checkHelper(part, known, isOnlyOne && parts.length === 1 && parts[0] === part, report);
    const at = flattened.slots.get(part) ?? 0;
    const code = codes.find((candidate) => candidate[at] === SLOT);
    if (!code) reportHidden(part, known, flattened, codes[0] ?? "", at, report);
    else if (part.bound)
      checkSurroundings(part, known, code.slice(Math.max(0, at - REACH), at), code.slice(at + 1, at + REACH), report);
  }
  if (!hasVariable) checkText(scalar, template, codes, report);
  return lowered;
}
