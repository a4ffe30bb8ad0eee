// Holds each tool's expressions against the replies in its tests.
import type { ExecutionPlan } from "../../../runtime/plan/project.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { diagnose, type Report, type Reporter } from "../../diagnostics/reporter.js";
import type { Place } from "../../diagnostics/source-file.js";
import { follow } from "../../lower/shapes/follow.js";
import { checkReads } from "../../lower/shapes/path-check.js";
import { Shape } from "../../lower/shapes/shape.js";
import { argumentShapes, checkOperations } from "../../lower/shapes/type-check.js";
import type { LoweredTool } from "../../lower/tool.js";
import { alternativesOf } from "../../lower/tool-source.js";
import { syntaxTreeOf } from "../../lower/values/expression.js";
import { field, itemsOf, type Node, scalarOf } from "../../source/nodes.js";
import { type Visit, visitExpressions } from "./expressions.js";
import { alternativeOf, samplesOf } from "./samples.js";
import { checkStepArguments } from "./step-arguments.js";
import { visitSteps } from "./steps.js";

type Tools = ReadonlyMap<string, LoweredTool>;

const quietly: Visit = (expression, { root, need, results = Shape.UNKNOWN }) =>
  expression ? follow(syntaxTreeOf(expression.jsonata), root, need, { results }).result : Shape.UNKNOWN;

const nodeAt = (settings: Node, keys: string[]) =>
  keys.reduce<Node | undefined>(
    (node, key) => (node?.kind === "list" ? node.items[Number(key)] : field(node, key)),
    settings,
  );

const isWrittenIn = ({ source: { written } }: LoweredTool, { file, start }: Place) =>
  file === written.file && start >= written.start && start <= written.end;

/** The tools that a face extends, as far as they get the same kind of reply. */
function basesOf(tool: LoweredTool, tools: Tools): LoweredTool[] {
  const chain = [tool, ...(tool.plan.bases ?? []).flatMap((name) => tools.get(name) ?? [])];
  const asksOtherwise = ({ source: { written } }: LoweredTool) =>
    field(written, "execution") !== undefined || field(field(written, "output"), "format") !== undefined;
  return chain.slice(1, chain.findIndex(asksOtherwise) + 1 || undefined);
}

function checkTool(tool: LoweredTool, tools: Tools, report: Report): void {
  const { executions, parameters, pinned, overrides } = tool.plan;
  const bases = tool.plan.bases ? basesOf(tool, tools) : [];
  const borrowed = bases.flatMap(({ tests }) => tests);
  const tests = [...tool.tests, ...borrowed].filter((test) => field(test, "response"));
  if (tests.length === 0) return;
  const schema = pinned?.parameters ?? parameters;
  const args = overrides?.some((override) => override.parameters) ? Shape.UNKNOWN : Shape.made(argumentShapes(schema));
  const names = new Set(Object.keys(schema.properties).filter((name) => name !== "cursor"));
  // A pinned argument may ask for fields that the base's replies lack.
  const isSecondHand = pinned !== undefined && tool.tests.length === 0;

  const checkExecution = (plan: ExecutionPlan, settings: Node) => {
    const own = tests.filter((test) => alternativeOf(test, executions) === plan);
    const visit: Visit = (expression, sight) => {
      const scalar = scalarOf(nodeAt(settings, sight.at));
      // What was JavaScript has no places. What a face inherits is checked with its base, if that has tests.
      const isJudged =
        scalar &&
        scalar.spelling.trim() === expression?.jsonata &&
        (borrowed.length === 0 || isWrittenIn(tool, scalar));
      if (!isJudged) return quietly(expression, sight);
      const { root, item, results = Shape.UNKNOWN } = sight;
      // A service's sign of an error is written for all its tools.
      const isShared = sight.at[1]?.startsWith("error_") && scalar.file !== tool.source.written.file;
      const need = isShared ? "optional" : isSecondHand && sight.need === "essential" ? "member" : sight.need;
      const trail = follow(syntaxTreeOf(scalar.spelling), root, need, { args, results });
      checkReads(scalar, trail.reads, { parameters: names, root, item }, report);
      checkOperations(scalar, trail.operations, report);
      return trail.result;
    };
    const visitArguments = (at: string[], root: Shape) => checkStepArguments(nodeAt(settings, at), root, report);
    if (plan.type === "steps") visitSteps(plan, own, { tools, visit, quietly, parameters: [...names], visitArguments });
    else if (own.length > 0)
      visitExpressions(
        plan,
        own.flatMap((test) => samplesOf(test, itemsOf(field(test, "response")), plan)),
        visit,
      );
  };
  for (const [index, settings] of alternativesOf(tool.source).entries()) {
    const plan = executions[index];
    if (plan && (plan.output || plan.type === "steps" || (plan.type === "http" && plan.pagination)))
      checkExecution(plan, settings);
  }
}

/** A rebuild keeps the tools of files that did not change, and a face is made again when its base is. */
const remembered = new WeakMap<LoweredTool, Parameters<Report>[]>();

/** A field of a step's result may have been found missing already, from the definition of the step's tool. */
export function checkReplies(tools: Tools, { report, diagnostics }: Reporter): void {
  const spot = ({ file, line, column }: Diagnostic) => `${file}:${line}:${column}`;
  const known = new Set(diagnostics.filter(({ code }) => code === "unknown_result_field").map(spot));
  for (const tool of tools.values()) {
    if (tool.broken || (tool.tests.length === 0 && !tool.plan.bases)) continue;
    const findings = remembered.get(tool) ?? [];
    if (!remembered.has(tool)) checkTool(tool, tools, (...finding) => findings.push(finding));
    if (tool.stepUses.length === 0) remembered.set(tool, findings);
    for (const [code, place, message, hint] of findings)
      if (known.size === 0 || !known.has(spot(diagnose(code, place, message, "")))) report(code, place, message, hint);
  }
}
