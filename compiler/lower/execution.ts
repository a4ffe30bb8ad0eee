import type { CheckPlan, ExecutionPlan } from "../../runtime/plan/project.js";
import type { Report } from "../diagnostics/reporter.js";
import { entryOf, field, isDamaged, type Mapping, textOf } from "../source/nodes.js";
import {
  requiredVariables,
  type ToolContext,
  unlessEmpty,
  type VariableUse,
  variablesOf,
  withoutParameters,
} from "./context/tool-context.js";
import { lowerCommand, lowerFileOperation } from "./kinds/command/command.js";
import { confinementOf } from "./kinds/http/confinement.js";
import { lowerHttp } from "./kinds/http/request.js";
import type { LoweredUrl } from "./kinds/http/url.js";
import { checkStepsPrefix, lowerSteps } from "./kinds/steps/steps.js";
import { millisecondsOf } from "./literals/quantities.js";
import { type LoweredCheck, lowerCheck, planCheck } from "./probe.js";
import type { Settings } from "./service.js";
import { lowerOutput } from "./values/output.js";

/** One of a tool's alternatives, before it is known which variables are secret. */
export interface LoweredExecution {
  plan: ExecutionPlan;
  settings: Settings;
  url?: LoweredUrl;
  check?: LoweredCheck;
  variables: VariableUse[];
}

const KEYS_BY_TYPE = {
  steps: ["steps"],
  command: ["argv", "stdin", "cwd", "env", "sandbox", "tools"],
  file: ["op", "path", "offset", "limit", "content", "old", "new", "pattern", "glob"],
};

function lowerByType(settings: Settings, tool: Mapping, context: ToolContext): Pick<LoweredExecution, "plan" | "url"> {
  const output = field(settings, "output");
  const type = textOf(field(settings, "type"));
  if (type === "steps") {
    const steps = lowerSteps(field(settings, "steps"), context);
    checkStepsPrefix(output, steps, context);
    return { plan: { type, steps, output: lowerOutput(output, "reply", context) } };
  }
  if (type === "command")
    return { plan: { ...lowerCommand(settings, context), output: lowerOutput(output, "reply", context) } };
  if (type === "file")
    return { plan: { ...lowerFileOperation(settings, context), output: lowerOutput(output, "reply", context) } };
  if (type === "expression") {
    if (!field(output, "transform") && !isDamaged(output) && !isDamaged(tool)) {
      context.report(
        "missing_key",
        field(settings, "type") ?? settings.key,
        'An expression tool needs "output.transform".',
        'Add one; "transform: $" gives the arguments back.',
      );
    }
    return { plan: { type, output: lowerOutput(output, "arguments", context) } };
  }
  const [stray] = Object.entries(KEYS_BY_TYPE).flatMap(([owner, keys]) =>
    keys.flatMap((name) => (entryOf(settings, name) ? [{ owner, name }] : [])),
  );
  if (stray && !isDamaged(settings)) {
    const hint =
      stray.name === "path"
        ? 'For an HTTP path, write "url".'
        : `State "type: ${stray.owner}"${field(settings, "url") ? ", or remove it" : ""}.`;
    context.report(
      "conflicting_keys",
      entryOf(settings, stray.name)?.key ?? settings.key,
      `"${stray.name}" applies only to type ${stray.owner}.`,
      hint,
    );
  } else if (!field(settings, "url") && !field(settings, "base_url") && !isDamaged(settings)) {
    context.report(
      "missing_key",
      settings.key,
      'This execution has no "url".',
      'Add one, or state "type: expression" for a tool that does no I/O.',
    );
  }
  return lowerHttp(settings, textOf(field(tool, "name")) ?? "", context);
}

/** `context` must be this execution's own. */
export function lowerExecution(settings: Settings, tool: Mapping, context: ToolContext): LoweredExecution {
  const { plan, url } = lowerByType(settings, tool, context);
  const probing = withoutParameters(context);
  const check = lowerCheck(field(tool, "check"), settings, probing);
  const variables = [...context.variables, ...probing.variables];
  const common = {
    requires: unlessEmpty(requiredVariables(variables)),
    timeoutMs: millisecondsOf(field(settings, "timeout")),
    expressions: unlessEmpty(context.expressions),
  };
  return { plan: { ...plan, ...common }, settings, url, check, variables };
}

/** Alternatives are chosen by their variables alone. It is easy to take them for fallbacks after a failure. */
export function checkReachable(alternatives: readonly LoweredExecution[], report: Report): void {
  const reachable: (readonly string[])[] = [];
  for (const { plan, settings } of alternatives) {
    const { requires = [] } = plan;
    if (!reachable.some((earlier) => earlier.every((name) => requires.includes(name)))) reachable.push(requires);
    else
      report(
        "unreachable_alternative",
        settings.key,
        "This alternative is never used: whenever its variables are set, so are those of an earlier one.",
        "The first whose variables are set is used, even if its call fails. Move this one up, or remove it.",
      );
  }
}

export function finishExecution(
  { plan, settings, url, check }: LoweredExecution,
  secrets: readonly string[],
): { execution: ExecutionPlan; check?: CheckPlan } {
  const execution =
    plan.type === "http" && url ? { ...plan, confinement: confinementOf(plan, url, settings, secrets) } : plan;
  return { execution, check: check && planCheck(check, plan, settings, secrets) };
}

/** What a model wrote could print a secret in a form that redaction does not know. */
export function checkSandboxSecrets(
  { plan, variables }: LoweredExecution,
  secrets: readonly string[],
  report: Report,
): void {
  if (plan.type !== "command" || !plan.sandbox) return;
  for (const { name, place } of variables.filter(
    (use) => secrets.includes(use.name) && variablesOf(plan).includes(use.name),
  )) {
    report(
      "secret_in_sandbox",
      place,
      `${name} is a secret, and this command runs what a model wrote.`,
      'Put the work that needs it in a tool of its own, and list that under "tools".',
    );
  }
}
