// The door for `import --mcp` and `check --live`, which reach it as `OpenRegistry.inspectMcp`.
//
// It takes a compiled tool of `type: mcp`, and uses only its server's settings, with the registry's variables, context,
// policy and sign-ins. So an importer compiles a service with one tool of any name, and opens a registry on that.
// It connects, reads every page of the listing, and closes: no process or session is left, whatever the outcome.
// Without `mcp.protocol` it finds the newest revision that both sides speak. What it gives is redacted, and it never
// throws: a failure has the code that a call would get.
import type { Tool } from "../catalog/tool.js";
import { createContext } from "../context/call-context.js";
import { Secrets } from "../context/secrets.js";
import type { CallResult, ContextValues } from "../core/api.js";
import { readVariable } from "../core/environment.js";
import { asFailure, ToolFailure } from "../core/failure.js";
import { isRecord } from "../core/json/value.js";
import { LIMITS } from "../core/limits.js";
import { listNames } from "../core/names.js";
import { describeDuration } from "../core/quantities.js";
import type { McpInspection } from "../kinds/mcp/inspect.js";
import type { Scope } from "../offers/scope.js";
import { variablesOf } from "../plan/by-variables.js";
import { contextUseOf } from "../plan/context-use.js";
import type { McpPlan } from "../plan/mcp.js";
import { cleanMessage } from "../result/error-message.js";
import { isEverydayWord } from "../result/secret-parts.js";

export interface InspectOptions {
  /** By default the tool's own `timeout`. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

function refuseMissing(
  { argv, cwd, variables, request, ...plan }: McpPlan,
  { env }: Scope,
  context: ContextValues,
): void {
  const settings = [argv, cwd, variables, request];
  const [read, { names }] = [variablesOf(settings), contextUseOf(settings)];
  const unset = plan.requires?.filter((name) => read.includes(name) && !readVariable(env, name)) ?? [];
  if (unset.length > 0) throw new ToolFailure("unavailable", `The MCP server needs ${listNames(unset)} to be set.`);
  const absent = plan.needsContext?.filter((name) => names.has(name) && context[name] === undefined) ?? [];
  if (absent.length > 0) throw new ToolFailure("unavailable", `The MCP server needs the context ${listNames(absent)}.`);
}

/** A password such as "postgres" that the server has in a name or a schema is its own word, and no echo of the secret. */
function redactListing(found: McpInspection, secrets: Secrets): McpInspection {
  const shapes = found.tools.map(({ name, inputSchema, outputSchema, execution }) => ({
    name,
    inputSchema,
    outputSchema,
    execution,
  }));
  const vocabulary = JSON.stringify(shapes, (key, value) =>
    /^(?:description|title|default|examples?)$/.test(key) && !isRecord(value) ? "" : value,
  );
  secrets.forget((secret) => isEverydayWord(secret) && vocabulary.includes(secret));
  return secrets.redactData(found) as McpInspection;
}

export async function inspectMcp(
  scope: Scope,
  tool: Tool,
  plan: McpPlan,
  { timeoutMs = plan.timeoutMs ?? LIMITS.callMs, signal }: InspectOptions = {},
): Promise<CallResult<McpInspection>> {
  const { calls, contextGate } = scope.host;
  const secrets = new Secrets(scope, tool);
  const control = calls.open(signal);
  try {
    const context = contextGate?.withDefaults(scope.context) ?? scope.context;
    for (const secret of contextGate?.secretsIn(context) ?? []) secrets.add(secret);
    refuseMissing(plan, scope, context);
    const { inspect } = await import("../kinds/mcp/inspect.js");
    const late = `The MCP server gave no listing in ${describeDuration(timeoutMs)}.`;
    control.startTimer(timeoutMs, () => new ToolFailure("timeout", late));
    const found = await inspect(plan, { ...createContext(scope, tool, control, secrets), context });
    return { ok: true, data: redactListing(found, secrets) };
  } catch (thrown) {
    const { code, message, retryable, status } = asFailure(thrown, "invalid_response", "The listing failed");
    return {
      ok: false,
      error: { code, message: cleanMessage(message, secrets), retryable, ...(status && { status }) },
    };
  } finally {
    control.finish();
  }
}
