import { stringifyExact } from "../../../runtime/core/json/exact-numbers.js";
import { getOwn } from "../../../runtime/core/json/value.js";
import { suggest } from "../../../runtime/core/names.js";
import type { HelperName } from "../../../runtime/plan/project.js";
import type { Place } from "../../diagnostics/source-file.js";
import type { ToolContext } from "../context/tool-context.js";
import { known, type Loop, type Reference, resolveName, UNRESOLVED } from "./references.js";
import type { Application, Expression, PathExpression } from "./syntax.js";

const HELPERS: Record<HelperName, { operands: [least: number, most: number]; usage: string }> = {
  quote: { operands: [1, 1], usage: '{{quote name}} or {{quote name style="sql"}}' },
  json: { operands: [1, 1], usage: "{{json name}}" },
  join: { operands: [1, 2], usage: "{{join names ', '}}" },
  eq: { operands: [2, 2], usage: "{{#if (eq name 'value')}}" },
  base64: { operands: [1, 1], usage: "{{base64 name}}" },
  segments: { operands: [1, 1], usage: "/files/{{segments path}}" },
  verbatim: { operands: [1, 1], usage: "{{verbatim name}}" },
  identifier: { operands: [1, 1], usage: "order by {{identifier name}}" },
  available: { operands: [1, Infinity], usage: "{{join (available 'one_tool' 'another') ', '}}" },
};

export interface OperandScope {
  context: ToolContext;
  loops: readonly Loop[];
  /** Only an override's description may ask which tools are available. */
  inDescription: boolean;
  inSql: boolean;
  placeOf(node: hbs.AST.Node): Place;
}

const isPath = (node: Expression): node is PathExpression => node.type === "PathExpression";

/** Reports `env.NAME` and `args.name`, which other tools' templates use. */
function isForeignPath(node: PathExpression, { context, loops, placeOf }: OperandScope): boolean {
  const [first = "", second] = node.parts;
  const isVariable = /^(?:env|secrets)$/i.test(first);
  if (!isVariable && !/^\$?(?:args|arguments|inputs?|params|parameters)$/.test(first)) return false;
  const { parameters, report } = context;
  if (second === undefined || loops.length > 0 || parameters.entries.has(first) || parameters.uncertain) return false;
  const hint = isVariable
    ? `For a variable, write \${${second}}, outside any {{ }}.`
    : `Name the parameter alone: {{${node.parts.slice(1).join(".")}}}.`;
  report("unknown_parameter", placeOf(node), `Unknown parameter "${first}".`, hint);
  return true;
}

/** `mayBeText` says that an unknown name could be text that lacks its quotes. */
export function lowerOperand(node: Expression, scope: OperandScope, mayBeText = false): Reference {
  if (node.type === "SubExpression") return lowerApplication(node as Application, scope);
  if (isPath(node)) {
    if (isForeignPath(node, scope)) return UNRESOLVED;
    const advice = mayBeText
      ? ` If it is text, write '${node.original}'.`
      : scope.inDescription
        ? " A description is written before any call, so it cannot read arguments."
        : "";
    return resolveName(node, scope.loops, scope.placeOf(node), scope.context, advice);
  }
  const { value = null } = node as { value?: string | number | boolean };
  return known({ literal: value });
}

function styleOf(helper: HelperName, { hash }: Application, scope: OperandScope): "sql" | undefined {
  for (const pair of hash?.pairs ?? []) {
    if (helper === "quote" && pair.key === "style" && (pair.value as { value?: unknown }).value === "sql") continue;
    scope.context.report(
      "helper_misuse",
      scope.placeOf(pair),
      `"${helper}" does not take this option.`,
      `Write ${HELPERS[helper].usage}.`,
    );
  }
  return hash ? "sql" : undefined;
}

function checkOperands(helper: HelperName, node: Application, scope: OperandScope): void {
  const { report, toolMentions } = scope.context;
  const {
    operands: [least, most],
    usage,
  } = HELPERS[helper];
  if (node.params.length < least || node.params.length > most) {
    report("helper_misuse", scope.placeOf(node), `"${helper}" is given the wrong number of values.`, `Write ${usage}.`);
  }
  for (const param of node.params) {
    const { value } = param as { value?: unknown };
    if (typeof value === "string" && /\$\{\w/.test(value)) {
      report(
        "helper_misuse",
        scope.placeOf(param),
        "A variable is not read inside a helper's text.",
        "Put it outside the {{ }}.",
      );
    } else if (helper === "available" && typeof value === "string")
      toolMentions.push({ name: value, place: scope.placeOf(param) });
  }
}

function checkAgainstEnum(operands: Reference[], { params }: Application, scope: OperandScope): void {
  for (const [side, { operand }] of operands.entries()) {
    const allowed = operands[1 - side]?.schema.enum;
    if (!("literal" in operand) || !operand.literal || !Array.isArray(allowed)) continue;
    const [text, choices] = [
      String(operand.literal),
      allowed.map((value) => (typeof value === "string" ? value : stringifyExact(value))),
    ];
    if (!choices.includes(text))
      scope.context.report(
        "value_not_in_enum",
        scope.placeOf(params[side] as Expression),
        `This is never equal: the parameter's enum has no "${text}".`,
        suggest(text, choices, "values"),
      );
  }
}

/** `name`, or `helper operand...`. A parameter may share a helper's name: without operands it is the parameter. */
export function lowerApplication(node: Application, scope: OperandScope): Reference {
  const { path, params, hash } = node;
  const { report, parameters } = scope.context;
  const name = String((path as PathExpression).original);
  const applies = (helper: string) =>
    helper === "available" ? scope.inDescription : helper !== "identifier" || scope.inSql;
  const isHelper = getOwn(HELPERS, name) !== undefined && applies(name);
  if (params.length === 0 && !hash && (!isHelper || parameters.entries.has(name) || scope.loops.length > 0)) {
    if (isPath(path) || path.type === "SubExpression") return lowerOperand(path, scope);
    return resolveName({ parts: [name], depth: 0, data: false }, scope.loops, scope.placeOf(path), scope.context);
  }
  if (!isHelper) {
    const names = Object.keys(HELPERS).filter(applies);
    const hint = /^(?:if|unless|each)$/.test(name)
      ? `A block starts with "#": {{#${name} name}}.`
      : /encode|escape/i.test(name)
        ? "Remove it: a value is encoded by where it stands."
        : suggest(name, names, "helpers");
    report("unknown_helper", scope.placeOf(path), `Unknown helper "${name}".`, hint);
    for (const param of params) lowerOperand(param, scope);
    return UNRESOLVED;
  }
  const helper = name as HelperName;
  checkOperands(helper, node, scope);
  const operands = params.map((param, index) => lowerOperand(param, scope, index > 0 || helper === "available"));
  if (helper === "eq") checkAgainstEnum(operands, node, scope);
  const style = styleOf(helper, node, scope);
  const comparesWithLiteral = helper === "eq" && operands.some(({ operand }) => "literal" in operand);
  return {
    operand: { helper, operands: operands.map(({ operand }) => operand), ...(style && { style }) },
    schema:
      helper === "available"
        ? { type: "array", items: { type: "string" } }
        : helper === "eq"
          ? { type: "boolean" }
          : helper === "verbatim" || helper === "identifier"
            ? (operands[0]?.schema ?? {})
            : { type: "string" },
    optional: helper === "eq" ? [] : operands.flatMap(({ optional }) => optional),
    proves: helper !== "eq" || comparesWithLiteral ? operands.flatMap(({ proves }) => proves) : [],
  };
}
