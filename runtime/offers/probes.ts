import type { Execution, Tool } from "../catalog/tool.js";
import { createContext } from "../context/call-context.js";
import { Secrets } from "../context/secrets.js";
import type { AvailabilityCheck, Reason } from "../core/api.js";
import { readVariable } from "../core/environment.js";
import { messageOf, ToolFailure } from "../core/failure.js";
import { getOwn } from "../core/json/value.js";
import { LIMITS } from "../core/limits.js";
import { describeDuration } from "../core/quantities.js";
import { isSandboxed, SANDBOX_HINTS } from "../kinds/command/offer.js";
import { listSetting } from "../local/settings.js";
import type { CommandPlan } from "../plan/local.js";
import type { CheckPlan } from "../plan/project.js";
import { cleanMessage } from "../result/error-message.js";
import { renderText, variablesOnly } from "../templates/template.js";
import type { Offer } from "./offer.js";
import type { ProbeResult } from "./probe-cache.js";
import type { Scope } from "./scope.js";

export interface Probe {
  /** Holds the credentials in use, so that no result is shared across them. */
  key: string;
  hint: string;
  /** For a probe that is not the author's check. */
  reason?: { code: string; lead: string };
  run(): Promise<ProbeResult>;
}

type Attempt = (context: ReturnType<typeof createContext>) => Promise<string | undefined>;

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
    const searchPath = readVariable(env, "PATH") ?? process.env.PATH ?? "";
    const attempt = async () => {
      const { findProgram } = await import("../local/find-program.js");
      return (await findProgram(command, searchPath)) ? undefined : `"${command}" is not on PATH`;
    };
    const hint = "Install the program, or add its folder to PATH.";
    return { key: JSON.stringify([command, searchPath]), hint, run: () => runProbe(scope, tool, attempt) };
  }
  const attempt: Attempt = async (context) => (await import("../kinds/http/probe.js")).probeUrl(check.request, context);
  const values = check.variables.map((name) => readVariable(env, name));
  return {
    key: JSON.stringify([host.probes.identify(check), values]),
    hint: `Make sure that the service is up and the credentials are right, or change "check" in the definition.`,
    run: () => runProbe(scope, tool, attempt),
  };
}

function codeProbe(scope: Scope, tool: Tool, check: AvailabilityCheck, identity: object, setting: string): Probe {
  const { env, host } = scope;
  const variables = [...(tool.requires ?? []), ...(tool.secrets ?? [])].map((name) => readVariable(env, name));
  return {
    key: JSON.stringify([host.probes.identify(identity), host.probes.identify(env), variables]),
    hint: `Provide what ${setting} looks for.`,
    run: () => runProbe(scope, tool, async () => ((await check({ env })) ? undefined : `${setting} returned false`)),
  };
}

const load = () => import("../kinds/command/probes.js");
const installHint = (sandboxed: boolean) =>
  `Install what is missing${sandboxed ? " for the whole system, or under an allowed path" : ""}`;

/** Why every call of an offered command would fail. This is for people: listings ask only the tool's `check`. */
export async function missingProgram(scope: Scope, { tool, execution }: Offer): Promise<Reason | undefined> {
  if (execution.type !== "command") return undefined;
  const result = await runProbe(scope, tool, async (context) => (await load()).probeProgram(execution, context));
  if (result.passed) return undefined;
  return {
    code: "missing_program",
    message: `${tool.name} cannot run: ${result.why.replace(/\.$/, "")}.`,
    hint: `${installHint(isSandboxed(execution, scope.host))}. With "check: { command: NAME }" the tool is offered only where it is on PATH.`,
  };
}

function commandProbes(scope: Scope, tool: Tool, execution: CommandPlan): Probe[] {
  const { sandboxType } = scope.host.local;
  const sandboxed = isSandboxed(execution, scope.host);
  const packages = listSetting(scope.selection.config().settings.get(tool.name)?.get("packages")?.value);
  const probes: Probe[] = [];
  if (sandboxed && sandboxType !== "none") {
    const run = () => runProbe(scope, tool, async (context) => (await load()).probeSandbox(context));
    probes.push({
      key: "sandbox",
      hint: SANDBOX_HINTS[sandboxType],
      reason: { code: "sandbox_unavailable", lead: "needs a sandbox" },
      run,
    });
  }
  if (packages?.length) {
    const run = () =>
      runProbe(scope, tool, async (context) => (await load()).probePackages(packages, execution, context));
    const hint = `${installHint(sandboxed)}, or change ${tool.name}.packages in toolsets.yaml.`;
    probes.push({
      key: JSON.stringify(["packages", tool.name, scope.host.probes.identify(scope.env), packages]),
      hint,
      reason: { code: "missing_package", lead: "needs its packages" },
      run,
    });
  }
  return probes;
}

export function probesOf(scope: Scope, tool: Tool, execution: Execution): Probe[] {
  const probes = execution.type === "command" ? commandProbes(scope, tool, execution) : [];
  const { checks, codeCheck } = tool;
  const check = checks && (checks[tool.executions.indexOf(execution)] ?? checks[0]);
  const optionCheck = getOwn(scope.host.options.checks ?? undefined, tool.name);
  if (check) probes.push(plannedProbe(scope, tool, check));
  if (codeCheck) probes.push(codeProbe(scope, tool, codeCheck.run, codeCheck.identity, "its checkFn"));
  if (optionCheck) probes.push(codeProbe(scope, tool, optionCheck, optionCheck, `the option checks.${tool.name}`));
  return probes;
}
