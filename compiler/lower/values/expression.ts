import { createRequire } from "node:module";
import type jsonata from "jsonata";
import { messageOf } from "../../../runtime/core/failure.js";
import type { ExpressionPlan } from "../../../runtime/plan/project.js";
import type { Scalar } from "../../source/nodes.js";
import { PlaceWithin } from "../../source/scalar-place.js";
import { checkArgumentName, checkNames } from "../checks/jsonata-check.js";
import { checkContextUse } from "../checks/jsonata-context.js";
import { checkHabits } from "../checks/jsonata-habits.js";
import { type Ast, collectNames, type Names, singleName } from "../checks/jsonata-names.js";
import type { ToolContext } from "../context/tool-context.js";
import { lowerJsonata } from "../jsonata/lower.js";
import { warnOfUnreadVariable } from "../literals/typed-value.js";
import { translateProjection } from "../projection/translate.js";
import { follow } from "../shapes/follow.js";
import { Shape } from "../shapes/shape.js";
import { argumentShapes, checkOperations } from "../shapes/type-check.js";
import { syntaxHint, withOwnOperators } from "./jsonata-hints.js";
import { checkHeaderNames, checkJsonataText } from "./jsonata-text-check.js";

/** What `$` is. */
export type Subject = "arguments" | "reply";

export interface LoweredExpression {
  plan: ExpressionPlan;
  /** Absent if the text was not JSONata. */
  ast?: Ast;
}

type Parsed = { ast: Ast; names: Names } | { error: unknown };

const BINDINGS: Record<Subject, string[]> = {
  arguments: ["args", "context", "results"],
  reply: ["args", "context", "status", "headers", "results"],
};
const JAVASCRIPT_SIGNS = /=>|\?\.|[=!]==|==|&&|\|\||\.(?:map|filter)\s*\(|^\s*return\b|;\s*$|^\s*\(\s*\{/;

let parser: typeof jsonata | undefined;

export function syntaxTreeOf(source: string): Ast {
  parser ??= createRequire(import.meta.url)("jsonata") as typeof jsonata;
  return parser(source).ast() as Ast;
}

export function planOf(source: string, ast: Ast): ExpressionPlan {
  const lowered = lowerJsonata(ast);
  return "plan" in lowered ? { jsonata: source, lowered: lowered.plan } : { jsonata: source };
}

/** Why an expression runs in the interpreter; undefined if it does not. */
export function whyInterpreted({ jsonata: source }: ExpressionPlan): string | undefined {
  const lowered = lowerJsonata(syntaxTreeOf(source));
  return "reason" in lowered ? lowered.reason : undefined;
}

function parse(source: string, subject: Subject): Parsed {
  try {
    const ast = syntaxTreeOf(source);
    return { ast, names: collectNames(ast, subject === "arguments") };
  } catch (error) {
    return { error };
  }
}

/** The source with JSONata's operators, if that is all that keeps it from being JSONata. */
function correctedOperators(source: string): string | undefined {
  const corrected = withOwnOperators(source);
  const parsed = corrected === source ? undefined : parse(corrected, "reply");
  return parsed && "ast" in parsed && parsed.names.bareCalls.length === 0 ? corrected : undefined;
}

/** Text in a sum, as far as literals and parameters show it. */
function checkSums(scalar: Scalar, ast: Ast, subject: Subject, { parameters, report }: ToolContext): void {
  if (!scalar.spelling.includes("+")) return;
  const args = Shape.made(argumentShapes(parameters.schema));
  const { operations } = follow(ast, subject === "arguments" ? args : Shape.UNKNOWN, "essential", { args });
  checkOperations(
    scalar,
    operations.filter(({ node }) => node.value === "+"),
    report,
  );
}

function reportSyntax(scalar: Scalar, error: unknown, { report }: ToolContext): void {
  const { position = 0, token = " " } = error as { position?: number; token?: unknown };
  const length = token === "(end)" ? 1 : String(token).length;
  const problem =
    error instanceof RangeError
      ? "it is nested too deeply"
      : messageOf(error)
          .replace(/^Syntax error: /, "unexpected ")
          .slice(0, 200);
  report(
    "jsonata_syntax",
    new PlaceWithin(scalar, position - length, position),
    `This is not valid JSONata: ${problem}.`,
    syntaxHint(scalar.spelling, correctedOperators(scalar.spelling)),
  );
}

function accept(scalar: Scalar, parsed: Parsed, subject: Subject, context: ToolContext): LoweredExpression {
  const plan = { jsonata: scalar.spelling.trim() };
  if ("error" in parsed) {
    reportSyntax(scalar, parsed.error, context);
    return { plan };
  }
  warnOfUnreadVariable(scalar, "JSONata", context.report);
  checkNames(scalar, parsed.names, BINDINGS[subject], context);
  checkJsonataText(scalar, parsed.ast, context);
  checkHabits(scalar, parsed.ast, parsed.names.bound, context);
  if (subject === "reply") checkHeaderNames(scalar, context.report);
  checkSums(scalar, parsed.ast, subject, context);
  const contextUse = checkContextUse(scalar, parsed.ast, parsed.names, context);
  return { plan: { ...planOf(plan.jsonata, parsed.ast), ...(contextUse && { contextUse }) }, ast: parsed.ast };
}

export function lowerExpression(scalar: Scalar, subject: Subject, context: ToolContext): LoweredExpression {
  return accept(scalar, parse(scalar.spelling, subject), subject, context);
}

/** `({ id: a })` and `{ id: a, name: b }` parse as JSONata too, with keys taken from the data, which nobody means. */
function isObjectLiteral(ast: Ast): boolean {
  const inner = ast.type === "block" && ast.expressions?.length === 1 ? ast.expressions[0] : ast;
  const pairs = inner?.type === "unary" && inner.value === "{" ? (inner.lhs as [Ast, Ast][]) : [];
  return pairs.length > (inner === ast ? 1 : 0) && pairs.every(([key]) => singleName(key));
}

/** A transform, which may also be written as a JavaScript projection. */
export function lowerTransform(scalar: Scalar, subject: Subject, context: ToolContext): LoweredExpression {
  const source = scalar.spelling;
  const parsed = parse(source, subject);
  const suspect =
    "error" in parsed || parsed.names.bareCalls.length > 0
      ? JAVASCRIPT_SIGNS.test(source)
      : isObjectLiteral(parsed.ast);
  const translation = suspect ? translateProjection(source) : undefined;
  if (translation?.kind === "translated") {
    for (const { name, start, end } of translation.roots) {
      const argument = name.startsWith("$args.")
        ? name.slice("$args.".length)
        : subject === "arguments"
          ? name
          : undefined;
      if (argument !== undefined) checkArgumentName(argument, new PlaceWithin(scalar, start, end), context);
    }
    const message = "This transform is JavaScript, so it was translated to JSONata.";
    context.report(
      "javascript_translated",
      new PlaceWithin(scalar, 0, source.length),
      message,
      `Write it in JSONata. This is the exact translation:\n${translation.jsonata}`,
    );
    return { plan: planOf(translation.jsonata, syntaxTreeOf(translation.jsonata)) };
  }
  const isOnlyJavaScript = "error" in parsed || parsed.names.bareCalls.length > 0;
  if (translation?.kind === "refused" && isOnlyJavaScript && !correctedOperators(source)) {
    const place = new PlaceWithin(scalar, translation.start, translation.end);
    context.report(
      "javascript_unsupported",
      place,
      `${translation.message}.`,
      `${translation.hint.includes("JSONata") ? "" : "Write the transform in JSONata. "}${translation.hint}.`,
    );
    return { plan: { jsonata: source } };
  }
  return accept(scalar, parsed, subject, context);
}
