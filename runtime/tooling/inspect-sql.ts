import type { Tool } from "../catalog/tool.js";
import { createContext } from "../context/call-context.js";
import { Secrets } from "../context/secrets.js";
import type { Arguments } from "../core/api.js";
import { messageOf, ToolFailure } from "../core/failure.js";
import { describeDuration } from "../core/quantities.js";
import type { Inspection } from "../kinds/sql/inspect.js";
import type { Scope } from "../offers/scope.js";
import type { SqlPlan } from "../plan/sql.js";
import { cleanMessage } from "../result/error-message.js";

const LIMIT_MS = 30_000;

/** What the database says of a tool's statements with these arguments, or why it could not be asked. */
export async function inspectSql(
  scope: Scope,
  tool: Tool,
  plan: SqlPlan,
  samples: readonly Arguments[],
): Promise<Inspection | string> {
  const { inspect } = await import("../kinds/sql/inspect.js");
  const secrets = new Secrets(scope, tool);
  const control = scope.host.calls.open();
  control.startTimer(LIMIT_MS, () => new ToolFailure("timeout", `It gave no answer in ${describeDuration(LIMIT_MS)}.`));
  return control
    .race(inspect(plan, samples, createContext(scope, tool, control, secrets)))
    .catch((thrown) => cleanMessage(messageOf(thrown), secrets))
    .finally(() => control.finish());
}
