import { createRequire } from "node:module";
import type Handlebars from "handlebars";
import { BoundedCache } from "../../../runtime/core/bounded-cache.js";
import { messageOf } from "../../../runtime/core/failure.js";
import type { Report } from "../../diagnostics/reporter.js";
import { lineStartsOf } from "../../diagnostics/source-file.js";
import type { Scalar } from "../../source/nodes.js";
import { PlaceWithin } from "../../source/scalar-place.js";

export type Program = hbs.AST.Program;
export type Block = hbs.AST.BlockStatement;
export type Expression = hbs.AST.Expression;
export type PathExpression = hbs.AST.PathExpression;
/** A mustache or a subexpression: a name, perhaps with operands. */
export type Application = hbs.AST.Node & { path: Expression; params: Expression[]; hash?: hbs.AST.Hash };

type Library = typeof Handlebars & { Parser: { lexer: { yylloc?: { first_line: number; first_column: number } } } };
let library: Library | undefined;
/** Templates such as `{{id}}` recur all over a project. */
const programs = new BoundedCache<string, Program>(1_000);

/** Turns Handlebars' lines and columns into offsets within the text. */
export function offsetFinder(text: string): (position: { line: number; column: number }) => number {
  const starts = lineStartsOf(text);
  return ({ line, column }) => (starts[line - 1] ?? text.length) + column;
}

/** The innermost block that is still open at the end of the text. */
function unclosedBlock(text: string): RegExpExecArray | undefined {
  const open: RegExpExecArray[] = [];
  for (const tag of text.matchAll(/(?<!\\)\{\{~?([#/]) *(\w+)/g)) {
    if (tag[1] === "#") open.push(tag);
    else open.pop();
  }
  return open.at(-1);
}

/** Habits from other template languages. */
function tagHint(tag: string): string {
  if (/[=!]=/.test(tag)) return "To compare, write {{#if (eq name 'value')}} or {{#unless (eq name 'value')}}.";
  if (tag.includes("|")) return 'There are no filters: write {{helper name}}, or give the parameter a "default".';
  if (/\w\(/.test(tag)) return "A helper takes no brackets: write {{helper name}}.";
  if (!tag.endsWith("}}")) return 'End it with "}}". For literal braces, write \\{{.';
  return "Write {{name}} or {{helper name}}. For literal braces, write \\{{.";
}

function adviceFor(tag: string, message: string): [problem: string, hint: string] {
  const mismatch = /^(\S+) doesn't match (\S+)/.exec(message);
  if (mismatch) return [`{{#${mismatch[1]}}} is closed by {{/${mismatch[2]}}}`, `Close it with {{/${mismatch[1]}}}.`];
  if (message.includes("got 'CLOSE_UNESCAPED'"))
    return [
      '"}}}" ends a placeholder with one brace too many',
      "Put a space before the last brace. For a JSON body, write a YAML tree instead of text.",
    ];
  if (tag.startsWith("{{{"))
    return [
      '"{{{" starts a placeholder with one brace too many',
      "For a brace before it, write { {{~name}}, where ~ removes the space.",
    ];
  if (message.includes("got 'OPEN_ENDBLOCK'"))
    return ["this closes a block that was never opened", "Remove it, or open the block with {{#if name}}."];
  if (message.includes("got 'INVERSE'"))
    return ["this {{else}} belongs to no block", "Put it between {{#if name}} and {{/if}}, once."];
  return ["a placeholder is not well formed", tagHint(tag)];
}

/** Parses with Handlebars itself, which is loaded by the first template that needs it. */
export function parseTemplate(scalar: Scalar, report: Report): Program | undefined {
  library ??= createRequire(import.meta.url)("handlebars") as Library;
  const text = scalar.spelling;
  try {
    return programs.obtain(text, library.parse);
  } catch (thrown) {
    const { lineNumber, column = 0 } = thrown as { lineNumber?: number; column?: number };
    const token = library.Parser.lexer.yylloc;
    const offset = offsetFinder(text)(
      lineNumber ? { line: lineNumber, column } : { line: token?.first_line ?? 1, column: token?.first_column ?? 0 },
    );
    const message = messageOf(thrown);
    const unclosed = /'OPEN_ENDBLOCK'.*got 'EOF'/.test(message) ? unclosedBlock(text) : undefined;
    const start = unclosed?.index ?? Math.max(0, text.lastIndexOf("{{", offset));
    const close = text.indexOf("}}", start);
    const end = close < 0 ? text.length : close + 2;
    const [problem, hint] = unclosed
      ? ["this block is never closed", `End it with {{/${unclosed[2]}}}.`]
      : thrown instanceof RangeError
        ? ["it is nested too deeply", "Flatten it."]
        : adviceFor(text.slice(start, end), message);
    report("template_syntax", new PlaceWithin(scalar, start, end), `This template is broken: ${problem}.`, hint);
    return undefined;
  }
}
