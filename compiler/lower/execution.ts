import { contextUseOf } from "../../runtime/plan/context-use.js";
import type { CheckPlan, ExecutionPlan } from "../../runtime/plan/project.js";
import type { Report } from "../diagnostics/reporter.js";
import { entryOf, field, type Mapping } from "../source/nodes.js";
import type { Draft } from "./context/kind.js";
import type { Settings } from "./context/tool-context.js";
import {
  type DeclaredContext,
  requiredVariables,
  type ToolContext,
  unlessEmpty,
  type VariableUse,
  variablesOf,
  withoutParameters,
} from "./context/tool-context.js";
import { isOwnLogin } from "./kinds/http/token-auth.js";
import { findStrayKey, kindOf, statedKind } from "./kinds/table.js";
import { millisecondsOf } from "./literals/quantities.js";
import { lowerCheck, planCheck } from "./probe.js";
import { serviceCheckSettings } from "./service-check.js";

const CHECKS_HAVE_NO_CONTEXT = "A check runs for a listing, and its result is shared between users.";

/** One of a tool's alternatives, before it is known which variables are secret. */
export interface LoweredExecution extends Draft<ExecutionPlan> {
  settings: Settings;
  check?(secrets: readonly string[]): CheckPlan;
  variables: VariableUse[];
}

/** `context` must be this execution's own. */
export function lowerExecution(
  settings: Settings,
  context: ToolContext,
  service: Mapping | undefined,
): LoweredExecution {
  const { plan, finish } = statedKind(settings).lower(settings, context, findStrayKey(settings));
  const saveTo = plan.type === "http" ? undefined : entryOf(field(settings, "output"), "save_to");
  if (saveTo)
    context.report(
      "conflicting_keys",
      saveTo.key,
      '"save_to" applies only to the reply of an HTTP request.',
      "Remove it. To write another result to a file, pass it to a file tool in a step.",
    );
  const accepted = entryOf(field(settings, "output"), "accept_status");
  if (accepted && plan.type !== "http")
    context.report(
      "conflicting_keys",
      accepted.key,
      '"accept_status" applies only to type http.',
      "Remove it, or state it on the tool that makes the request.",
    );
  const probing = withoutParameters(context);
  const stated = field(context.tool, "check");
  const isShared = service && field(stated, "url") && stated === field(service, "check");
  const asked = isShared ? serviceCheckSettings(settings, service) : settings;
  // The service's check needs the session, so it cannot come before the login.
  const isLogin = isShared && isOwnLogin(field(service, "auth"), context);
  const lowered = isLogin
    ? undefined
    : lowerCheck(stated, asked, { ...probing, contextRefusal: CHECKS_HAVE_NO_CONTEXT });
  const lender = isShared ? statedKind(asked).lower(asked, probing, undefined).plan : plan;
  const check = lowered && ((secrets: readonly string[]) => planCheck(lowered, lender, asked, secrets));
  const variables = [...context.variables, ...probing.variables];
  const common = {
    requires: unlessEmpty(requiredVariables(variables)),
    timeoutMs: millisecondsOf(field(settings, "timeout")) ?? plan.timeoutMs,
    expressions: unlessEmpty(context.expressions),
  };
  return { plan: { ...plan, ...common }, finish, settings, check, variables };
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
  { plan, finish, check }: LoweredExecution,
  secrets: readonly string[],
  declared: DeclaredContext,
): { execution: ExecutionPlan; check?: CheckPlan } {
  const execution = Object.assign({}, plan, finish?.(secrets));
  const { names, unguarded } = contextUseOf(Object.keys(declared.names).length > 0 && execution);
  const needed = [...names].filter((name) => declared.names[name]?.required ?? unguarded.has(name));
  if (needed.length > 0) execution.needsContext = needed;
  return { execution, check: check?.(secrets) };
}

/** What a model wrote could print a secret in a form that redaction does not know. */
export function checkSandboxSecrets(
  { plan, variables }: LoweredExecution,
  secrets: readonly string[],
  report: Report,
): void {
  if (!kindOf(plan).runsModelCode(plan)) return;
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
