import type { Offer } from "../catalog/offer.js";
import { type Execution, lineageOf, type Tool } from "../catalog/tool.js";
import { createContext } from "../context/call-context.js";
import type { Attempt, Fault, KindProbe } from "../context/kind.js";
import { Secrets } from "../context/secrets.js";
import type { AvailabilityCheck } from "../core/api.js";
import { readVariable } from "../core/environment.js";
import { messageOf, ToolFailure } from "../core/failure.js";
import { getOwn } from "../core/json/value.js";
import { LIMITS } from "../core/limits.js";
import { describeDuration } from "../core/quantities.js";
import type { CheckPlan } from "../plan/project.js";
import { processVariables } from "../platform/process.js";
import { cleanMessage } from "../result/error-message.js";
import { renderText, variablesOnly } from "../templates/template.js";
import { loginInputs } from "./login-inputs.js";
import { PROBE_CACHE, type ProbeResult } from "./probe-cache.js";
import type { Scope } from "./scope.js";

export interface Probe {
  /** Holds the credentials in use, so that no result is shared across them. */
  key: string;
  hint: string;
  /** For a probe that is not the author's check. */
  reason?: { code: string; lead: string };
  run(): Promise<ProbeResult>;
}

/** Runs an attempt under the time limit. It gives the reason for a failure, or nothing. */
async function runProbe(scope: Scope, tool: Tool, attempt: Attempt): Promise<ProbeResult> {
  const limit = Math.min(LIMITS.probeMs, scope.host.options.timeoutMs ?? Infinity);
  const secrets = new Secrets(scope, tool);
  const control = scope.host.calls.open();
  control.startTimer(limit, () => new ToolFailure("timeout", `no answer in ${describeDuration(limit)}`));
  const why = await control.race(attempt(createContext(scope, tool, control, secrets))).catch(messageOf);
  control.finish();
  return why === undefined ? { passed: true } : { passed: false, why: cleanMessage(why, secrets) };
}

function plannedProbe(scope: Scope, tool: Tool, check: CheckPlan): Probe {
  const { env, host } = scope;
  if ("command" in check) {
    const command = renderText(check.command, variablesOnly(env));
    const searchPath = readVariable(env, "PATH") ?? processVariables().PATH ?? "";
    const attempt = async () => {
      const { findProgram } = await import("../local/find-program.js");
      return (await findProgram(command, searchPath)) ? undefined : `"${command}" is not on PATH`;
    };
    const hint = "Install the program, or add its folder to PATH.";
    return { key: JSON.stringify([command, searchPath]), hint, run: () => runProbe(scope, tool, attempt) };
  }
  const attempt: Attempt = async (context) => host.kindOf(check.request).check?.(check.request, context);
  const values: unknown[] = check.variables.map((name) => readVariable(env, name));
  if (check.request.login) values.push(loginInputs(scope, check.request.login).values);
  return {
    key: JSON.stringify([host.resource(PROBE_CACHE).identifyByContent(check), values]),
    hint: `Make sure that the service is up and the credentials are right, or change "check" in the definition.`,
    run: () => runProbe(scope, tool, attempt),
  };
}

function codeProbe(scope: Scope, tool: Tool, check: AvailabilityCheck, identity: object, setting: string): Probe {
  const { env, host } = scope;
  const variables = [...(tool.requires ?? []), ...(tool.secrets ?? [])].map((name) => readVariable(env, name));
  return {
    key: JSON.stringify([
      host.resource(PROBE_CACHE).identify(identity),
      host.resource(PROBE_CACHE).identify(env),
      variables,
    ]),
    hint: `Provide what ${setting} looks for.`,
    run: () => runProbe(scope, tool, async () => ((await check({ env })) ? undefined : `${setting} returned false`)),
  };
}

function kindProbe(scope: Scope, tool: Tool, { key, isPerEnvironment, attempt, code, lead, hint }: KindProbe): Probe {
  const owner = isPerEnvironment ? scope.host.resource(PROBE_CACHE).identify(scope.env) : "";
  return { key: key + owner, hint, reason: { code, lead }, run: () => runProbe(scope, tool, attempt) };
}

/** What a person should know of a tool that is on offer. */
export async function faultsOf(scope: Scope, { tool, execution }: Offer): Promise<Fault[]> {
  const { host, env } = scope;
  const tryOut = (attempt: Attempt) =>
    runProbe(scope, tool, attempt).then((result) => (result.passed ? undefined : result.why));
  return host.kindOf(execution).faults?.(execution, { tool, host, env }, tryOut) ?? [];
}

export function probesOf(scope: Scope, tool: Tool, execution: Execution): Probe[] {
  const { host, env, selection } = scope;
  const names = lineageOf(tool);
  const setting = (key: string) =>
    names.map((name) => selection.config().settings.get(name)?.get(key)).find(Boolean)?.value;
  const needed = host.kindOf(execution).probes?.(execution, { tool, host, env }, setting) ?? [];
  const probes = needed.map((probe) => kindProbe(scope, tool, probe));
  const { checks, codeCheck } = tool;
  const check = checks && (checks[tool.executions.indexOf(execution)] ?? checks[0]);
  if (check) probes.push(plannedProbe(scope, tool, check));
  if (codeCheck) probes.push(codeProbe(scope, tool, codeCheck.run, codeCheck.identity, "its checkFn"));
  for (const name of names) {
    const optionCheck = getOwn(host.options.checks ?? undefined, name);
    if (optionCheck) probes.push(codeProbe(scope, tool, optionCheck, optionCheck, `the option checks.${name}`));
  }
  return probes;
}
