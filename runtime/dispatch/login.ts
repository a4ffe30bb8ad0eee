// The token of a session: calls its tool, apart from the call that needs it, and reads the result.
import type { CallControl } from "../call/call-control.js";
import { WriteRecord } from "../call/writes.js";
import { allVariablesOf, isSecretOf, type Tool } from "../catalog/tool.js";
import { type CallContext, plainContext } from "../context/call-context.js";
import type { TokenSource } from "../context/token-source.js";
import { readVariable } from "../core/environment.js";
import { ToolFailure } from "../core/failure.js";
import { stringifyExact } from "../core/json/exact-numbers.js";
import { type Fields, isRecord } from "../core/json/value.js";
import { evaluateExpression, type Subject } from "../jsonata/evaluate.js";
import { realOf } from "../jsonata/masked.js";
import { loginInputs } from "../offers/login-inputs.js";
import type { Scope } from "../offers/scope.js";
import type { SessionPlan } from "../plan/http.js";
import { requestOf } from "../plan/uses.js";
import { sourceIfAny } from "../tls/source.js";
import { digestOf } from "../tokens/sealed-entry.js";
import { runInvocation } from "./pipeline.js";
import { loadCallSignIns } from "./sign-in-part.js";

const NOT_SHOWN = "The cause is not shown, as it may quote the token.";
const MOST_FIELDS_NAMED = 10;

const digests = new WeakMap<Tool, string>();

/** Two projects may share a store, and a name for their logins. */
function digestOfTool(tool: Tool): string {
  const digest =
    digests.get(tool) ?? digestOf(tool.name, stringifyExact([tool.parameters, tool.pinned, tool.executions]));
  digests.set(tool, digest);
  return digest;
}

/** The result, whole and unredacted, with the headers of the replies that led to it. */
async function logIn(name: string, call: CallContext, control: CallControl): Promise<Subject> {
  const { scope, host, secrets } = call;
  let status: number | undefined;
  let headers: Fields = {};
  const cookies: unknown[] = [];
  secrets.include(host.catalog.get(name));
  const outcome = await runInvocation(scope as Scope, {
    name,
    args: {},
    context: plainContext(call),
    signal: control.signal,
    caller: control,
    approve: undefined,
    secrets,
    indirect: true,
    dryRun: false,
    isForStep: true,
    writes: new WriteRecord(),
    notes: {
      // A sign-in form sets its cookie on a redirect.
      onLoginReply(reply) {
        cookies.push(...[reply.headers["set-cookie"] ?? []].flat());
        status = reply.status;
        headers = { ...headers, ...reply.headers, ...(cookies.length > 0 && { "set-cookie": cookies }) };
      },
    },
  });
  if (!outcome.failure) return { body: realOf(outcome.data), status, headers };
  const { code, message } = outcome.failure;
  const unread = code === "transform_error" ? "transformed" : code === "invalid_response" ? "read" : undefined;
  throw new ToolFailure(code, unread ? `Its reply could not be ${unread}. ${NOT_SHOWN}` : message, outcome.failure);
}

function whyUnusable(value: unknown, { body }: Subject): string {
  if (Array.isArray(value)) return "gives a list, where one text is needed";
  if (value === undefined || value === null || value === "") {
    const fields = isRecord(body) ? Object.keys(body).filter((name) => /^[a-z_-]{1,24}$/i.test(name)) : [];
    return `finds nothing in its result${fields.length > 0 ? `, which has ${fields.slice(0, MOST_FIELDS_NAMED).join(", ")}` : ""}`;
  }
  return typeof value === "string" ? "gives text that a header cannot hold" : "gives no text";
}

async function tokenIn(subject: Subject, { token, prefix }: SessionPlan, context: CallContext): Promise<string> {
  const lead = `"token" (${token.jsonata})`;
  let value: unknown;
  try {
    value = await evaluateExpression(token, "token", subject, context);
  } catch (thrown) {
    if (!(thrown instanceof ToolFailure) || thrown.code !== "transform_error") throw thrown;
    throw thrown.with({ message: `${lead} could not be evaluated. ${NOT_SHOWN}` });
  }
  const [only] = Array.isArray(value) && value.length === 1 ? value : [value];
  const text = typeof only === "string" || typeof only === "number" ? String(only).trim() : "";
  if (!/^[ -~]+$/.test(text)) throw new ToolFailure("invalid_response", `${lead} ${whyUnusable(only, subject)}.`);
  // A token that came in a header may have its prefix already.
  return /[ =]$/.test(prefix) && text.startsWith(prefix) ? text.slice(prefix.length) : text;
}

export async function sessionSource(plan: SessionPlan, context: CallContext): Promise<TokenSource> {
  const { tools, values } = loginInputs(context.scope as Scope, plan.tool, context.context);
  const holdsSecret = (tool: Tool) =>
    allVariablesOf(tool).some((name) => isSecretOf(tool, name) && readVariable(context.env, name));
  // What code or a program logs in with cannot be seen from here, so another process may be another user.
  const isOpaque = ({ executions }: Tool) =>
    executions.some((execution) => execution.type === "handler" || context.host.kindOf(execution).reachesMachine);
  // A file may come to hold another client's certificate or key, under the same path.
  const files = tools
    .flatMap(({ keys = [], executions }) => [
      ...keys,
      ...executions.map((plan) => (plan.type === "sql" ? plan : requestOf(plan))?.tls?.cert),
    ])
    .flatMap((setting) => sourceIfAny(setting, context) || []);
  // A session that was opened with a user's account ends with that sign-in.
  const { host } = context;
  const signIns = host.hasPart("signIn") ? await (await loadCallSignIns(host)).signInsOf(tools, context) : [];
  return {
    identity: stringifyExact([
      tools.map(digestOfTool),
      [...values, ...files, ...signIns],
      plan.token.jsonata,
      plan.prefix,
      plan.lifetimeMs,
    ]),
    isSecret: tools.some(holdsSecret) && !tools.some(isOpaque),
    issue: async (control) => ({
      accessToken: await tokenIn(await logIn(plan.tool, context, control), plan, { ...context, control, args: {} }),
      lifetimeMs: plan.lifetimeMs ?? Infinity,
    }),
  };
}
