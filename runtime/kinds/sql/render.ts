// Turns a template into a statement. An argument becomes a bound parameter or a name from an enum, and never other text.
import type { Path } from "../../arguments/problems.js";
import { ToolFailure } from "../../core/failure.js";
import { codeOf, type EngineName, LEXICONS, secondStatementAt } from "../../core/sql-text.js";
import type { PlaceholderPart, Template } from "../../plan/project.js";
import type { BoundType } from "../../plan/sql.js";
import { isVerbatim, toText } from "../../templates/helpers.js";
import { type RenderInput, type Sink, walkTemplate } from "../../templates/template.js";
import type { Parameter, Statement } from "./engine/connection.js";

const MOST_PARAMETERS: Record<EngineName, number> = { postgres: 65_535, mysql: 65_535, sqlite: 32_766 };
/** Holds a value's place until the text around it is known. No statement may have one of its own. */
const SLOT = "\0";
/** These take a list as one value. */
const TAKES_A_LIST = /\b(?:any|all|some|unnest|cardinality|(?:to_)?jsonb?(?:_\w+)?)$/i;
/** Here an absent list is an empty one, as with NULL `not in` and `<> all` would match nothing. */
const TESTS_MEMBERS = /\b(?:in|any|all|some)$/i;
const NULL_TEST = /^(?:is\s+(?:not\s+)?null|isnull|notnull)\b/i;
const TAKES_ANY_TYPE = /^(?:concat(?:_ws)?|format|to_jsonb?|jsonb?_build_(?:object|array))$/i;
const OWN_MARK: Record<EngineName, RegExp> = {
  postgres: /(?<![\w$])\$\d/,
  mysql: /\?/,
  sqlite: /\?|(?<![\w$])[:@$]\w/,
};
/** `(NULL)` would make `not in` match nothing too. */
const EMPTY_LIST: Record<EngineName, string> = {
  postgres: "'{}'",
  mysql: "select null from dual where false",
  sqlite: "",
};

class StatementSink implements Sink {
  text = "";
  isVerbatim = false;
  readonly slots: { value: unknown; part: PlaceholderPart; path: Path }[] = [];

  constructor(
    readonly engine: EngineName,
    readonly input: RenderInput,
  ) {}

  literal(text: string): void {
    this.text += text;
  }

  variable(): void {}

  argument(value: unknown, part: PlaceholderPart, path: Path): void {
    if (part.bound) {
      this.slots.push({ value, part, path });
      this.text += SLOT;
      return;
    }
    const text = toText(value);
    const quote = this.engine === "mysql" ? "`" : '"';
    this.isVerbatim = isVerbatim(part.put);
    if (value === null) this.input.problems.push({ path, text: "is needed for this call, but is null" });
    else if (text.includes(SLOT)) this.input.problems.push({ path, text: "must not hold a NUL character" });
    else if (!this.isVerbatim) this.text += quote + text.replaceAll(quote, quote + quote) + quote;
    else if (/[^\s;]/.test(codeOf(text, LEXICONS[this.engine]))) this.text += text;
    else this.input.problems.push({ path, text: "holds no SQL statement" });
  }
}

function typeOf(value: unknown): BoundType | undefined {
  if (typeof value === "bigint" || Number.isInteger(value)) return "integer";
  return typeof value === "number" ? "number" : typeof value === "boolean" ? "boolean" : undefined;
}

/** Keeps the word before each parenthesis that is still open. */
function followParentheses(code: string, callees: string[]): void {
  for (const [mark, word = ""] of code.matchAll(/(?:\b(\w+)\s*)?\(|\)/g)) {
    if (mark === ")") callees.pop();
    else callees.push(word);
  }
}

/** A statement, with what only its real engine can hold against it. */
export interface Rendered extends Statement {
  refusal?: ToolFailure;
}

function refusalOf({ slots, isVerbatim }: StatementSink, code: string, marks: number): ToolFailure | undefined {
  if (isVerbatim && secondStatementAt(code) >= 0)
    return new ToolFailure("blocked", "Only one statement may run in a call. Send each by itself.");
  if (marks < slots.length)
    return new ToolFailure(
      "unavailable",
      "For this database, a placeholder of the query is inside quotes or a comment.",
    );
  return undefined;
}

export function renderStatement(template: Template, engine: EngineName, input: RenderInput): Rendered {
  const sink = new StatementSink(engine, input);
  walkTemplate(template, input, sink);
  const code = codeOf(sink.text, LEXICONS[engine]);
  const [texts, codes] = [sink.text.split(SLOT), code.split(SLOT)];
  const parameters: Parameter[] = [];
  const mark = (value: unknown, type: Parameter["type"], isInstant: boolean | undefined) => {
    parameters.push({ value, type: type ?? typeOf(value), ...(isInstant && { isInstant }) });
    return engine === "postgres" ? `$${parameters.length}` : "?";
  };
  const callees: string[] = [];
  let text = "";
  for (const [index, { value: given, part, path }] of sink.slots.entries()) {
    let before = texts[index] as string;
    const [lead, after] = [codes[index]?.trimEnd() ?? "", codes[index + 1]?.trimStart() ?? ""];
    followParentheses(lead, callees);
    const { type, isList, isInstant } = part.bound ?? {};
    const callee = isList && lead.endsWith("(") && after.startsWith(")") ? lead.slice(0, -1).trimEnd() : undefined;
    const isExpanded = callee !== undefined && !TAKES_A_LIST.test(callee);
    const value = given === null && callee !== undefined && TESTS_MEMBERS.test(callee) ? [] : given;
    let marks: string;
    if (!isExpanded) {
      // PostgreSQL cannot tell the type of a parameter in a place that takes any.
      const isArgument = /[(,]$/.test(lead) && /^[,)]/.test(after) && TAKES_ANY_TYPE.test(callees.at(-1) ?? "");
      const isText = NULL_TEST.test(after) || (isArgument && (value === null || typeof value === "string"));
      marks = mark(value, (isList ? undefined : type) ?? (isText ? "text" : undefined), isInstant);
    } else if (!Array.isArray(value)) marks = mark(value, type, isInstant);
    else if (value.length > 0) marks = value.map((item) => mark(item, type, isInstant)).join(", ");
    else {
      const test = /\b(not\s+)?in$/i.exec(callee);
      if (test && engine === "postgres") before = `${before.slice(0, test.index)}${test[1] ? "<> all" : "= any"} (`;
      marks = test ? EMPTY_LIST[engine] : "null";
    }
    // A mark must not run into a word or a number beside it.
    text += before + (/[\w$]$/.test(before) ? " " : "") + marks + (/^\w/.test(texts[index + 1] ?? "") ? " " : "");
    if (parameters.length <= MOST_PARAMETERS[engine]) continue;
    input.problems.push({ path, text: `has too many items: a statement takes ${MOST_PARAMETERS[engine]} values` });
    break;
  }
  text += texts.at(-1);
  const refusal =
    refusalOf(sink, code, codes.length - 1) ??
    (OWN_MARK[engine].test(code) && !(engine === "postgres" && sink.slots.length === 0)
      ? new ToolFailure("database_error", "The statement has a parameter mark of its own, which gets no value.")
      : undefined);
  return { text, code, parameters, isVerbatim: sink.isVerbatim, refusal };
}
