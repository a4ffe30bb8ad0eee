// The part for services that users sign in to: the registry's three methods, a call's token, and what `doctor` says.

import type { Tool } from "../catalog/tool.js";
import { type CallContext, createContext } from "../context/call-context.js";
import type { Attempt, Fault } from "../context/kind.js";
import { Secrets } from "../context/secrets.js";
import { addContext } from "../context/values.js";
import type { CallResult, ContextValues, SignInOptions } from "../core/api.js";
import { readVariable } from "../core/environment.js";
import { asFailure, ToolFailure } from "../core/failure.js";
import { LIMITS } from "../core/limits.js";
import { listNames, suggest } from "../core/names.js";
import { describeDuration } from "../core/quantities.js";
import { Exchange } from "../kinds/http/exchange.js";
import type { HttpCall } from "../kinds/http/layers/layer.js";
import { Account } from "../kinds/http/sign-in/account.js";
import type { Scope } from "../offers/scope.js";
import { variablesOf } from "../plan/by-variables.js";
import { contextUseOf, readsContext } from "../plan/context-use.js";
import { signInOf } from "../plan/http.js";
import { loginCommand } from "../plan/login-command.js";
import type { HttpPlan } from "../plan/project.js";
import { requestOf } from "../plan/uses.js";
import { cleanMessage } from "../result/error-message.js";
import { VALIDATORS } from "./pipeline.js";

const loadFlows = () => import("../kinds/http/sign-in/flows.js");

export { checkSignIns, signInIdOf, signInsOf } from "./call-sign-ins.js";

export const accountOf = (call: HttpCall, signInId?: string) => new Account(call, signInId);

/** The tools that sign in to the service with this name, or else the tool with it. */
export function signInsNamed({ host }: Scope, name: string): { tool: Tool; plan: HttpPlan }[] {
  const all = host.catalog.sorted.flatMap((tool) => {
    tool.loadExecutions?.();
    return tool.executions.map(requestOf).flatMap((plan) => (plan && signInOf(plan) ? [{ tool, plan }] : []));
  });
  const ofService = all.filter(({ plan }) => signInOf(plan)?.service === name);
  const found = ofService.length > 0 ? ofService : all.filter(({ tool }) => tool.name === name);
  if (found.length > 0) return found;
  const services = new Set(all.map(({ plan }) => signInOf(plan)?.service ?? ""));
  const advice = all.length > 0 ? suggest(name, services, "services") : "None has authorization_url or device_url.";
  throw new ToolFailure("unavailable", `There is no service "${name}" to sign in to. ${advice}`);
}

/** The first whose variables are set, as for a call. */
function chooseSignIn(scope: Scope, name: string): { tool: Tool; plan: HttpPlan } {
  const candidates = signInsNamed(scope, name);
  const unset = ({ tool, plan }: (typeof candidates)[number]) => {
    // The request to an MCP server is only a part of the execution, which is what lists the variables.
    const whole = tool.executions.find((execution) => requestOf(execution) === plan);
    const needed = [tool.requires, whole?.type === "mcp" ? whole.requires : plan.requires].flat();
    return [...new Set(variablesOf(plan.auth))].filter(
      (variable) => needed.includes(variable) && !readVariable(scope.env, variable),
    );
  };
  const ready = candidates.find((candidate) => unset(candidate).length === 0);
  if (ready) return ready;
  const names = listNames(candidates.slice(0, 1).flatMap(unset));
  throw new ToolFailure("unavailable", `Signing in to ${name} needs ${names} to be set.`);
}

const neededBy = ({ auth }: HttpPlan) => [...contextUseOf(auth).unguarded];

async function openAccount(plan: HttpPlan, bare: CallContext, given: ContextValues): Promise<Account> {
  const { host, tool } = bare;
  const gate = host.contextGate;
  const checker = gate && (await host.resource(VALIDATORS).get(gate.schema));
  const offer = { tool: { ...tool, name: `Signing in to ${signInOf(plan)?.service}` }, needsContext: neededBy(plan) };
  const context = gate && checker ? { ...bare, context: gate.admit(offer, given, checker, false) } : bare;
  const account = new Account(new Exchange(plan, context, context));
  gate?.refuseProblems(offer, context.problems);
  return account;
}

async function withAccount<Data>(
  scope: Scope,
  service: string,
  options: SignInOptions | undefined,
  work: (account: Account) => Promise<Data>,
): Promise<CallResult<Data>> {
  const control = scope.host.calls.open(options?.signal);
  const secrets = new Secrets(scope);
  try {
    if (control.failure) throw control.failure;
    const { tool, plan } = chooseSignIn(scope, String(service));
    const bare = createContext(scope, tool, control, secrets);
    const account = await openAccount(plan, bare, addContext(scope.context, options?.context));
    return { ok: true, data: await control.race(work(account)) };
  } catch (thrown) {
    const { code, message, retryable } = asFailure(thrown, "unavailable", "Signing in failed");
    return { ok: false, error: { code, message: cleanMessage(message, secrets), retryable } };
  } finally {
    control.finish();
  }
}

/** A program that names a user expects the account to be that user's alone. */
function refuseAccidentalSharing({ signIn, call }: Account): void {
  const { host, context } = call.context;
  const common = host.contextGate?.withDefaults(host.options.context ?? {}) ?? {};
  const [own] = Object.keys(context).filter((name) => common[name] === undefined);
  if (own === undefined || signIn.user || readsContext(call.plan.auth)) return;
  throw new ToolFailure(
    "unavailable",
    `This sign-in to ${signIn.service} would serve every user. Add user: "{{@context.${own}}}" to its auth, or begin it with no context.`,
  );
}

export const beginSignIn = (scope: Scope, service: string, options?: SignInOptions & { redirectUri?: string }) =>
  withAccount(scope, service, options, async (account) => {
    refuseAccidentalSharing(account);
    const message = `The issuer or the token store gave no answer in ${describeDuration(LIMITS.callMs)}.`;
    account.call.control.startTimer(LIMITS.callMs, () => new ToolFailure("timeout", message, { retryable: true }));
    return (await loadFlows()).begin(account, options?.redirectUri);
  });

export const completeSignIn = (scope: Scope, service: string, callback: unknown, options?: SignInOptions) =>
  withAccount(scope, service, options, async (account) => {
    await (await loadFlows()).complete(account, String(callback ?? "").trim());
    return null;
  });

export const signOut = (scope: Scope, service: string, options?: SignInOptions) =>
  withAccount(scope, service, options, async (account) => ({ wasSignedIn: await account.forget() }));

/** Says who has yet to sign in. It reads the store, and sends nothing. */
export async function faultsOf(plan: HttpPlan, tryOut: (attempt: Attempt) => Promise<unknown>): Promise<Fault[]> {
  const service = signInOf(plan)?.service;
  const needed = neededBy(plan);
  let command = "";
  let fault: Pick<Fault, "severity" | "message"> | undefined;
  const why = await tryOut(async (bare) => {
    const { context: given } = bare.scope as Scope;
    const known = bare.host.contextGate?.withDefaults(given) ?? given;
    const lacking = needed.filter((name) => !Object.hasOwn(known, name));
    const shown = { ...given, ...Object.fromEntries(lacking.map((name) => [name, "..."])) };
    command = loginCommand(plan, shown, bare.host.contextGate?.secretsIn(given));
    if (lacking.length > 0) fault = { severity: "warning", message: `Each user must sign in to ${service}.` };
    else if (!(await (await openAccount(plan, bare, given)).isSignedIn()))
      fault = {
        severity: "error",
        message: `${needed.length > 0 ? "This user is not" : "Nobody is"} signed in to ${service}.`,
      };
    return undefined;
  });
  const code = "sign_in_required";
  if (why) return [{ severity: "error", code, message: `The sign-in to ${service} cannot be read.`, hint: `${why}` }];
  return fault ? [{ ...fault, code, hint: `Run "${command}", or call beginSignIn in your program.` }] : [];
}
