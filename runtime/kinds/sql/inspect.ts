// Has the database describe a tool's statements for `check --live`. Nothing is run.
import type { CallContext } from "../../context/call-context.js";
import type { Arguments } from "../../core/api.js";
import { type EngineName, verbOf } from "../../core/sql-text.js";
import { type SqlPlan, statementsFor } from "../../plan/sql.js";
import { cleanMessage } from "../../result/error-message.js";
import { addressFault } from "./address-fault.js";
import { type Column, type Connection, DatabaseFault } from "./engine/connection.js";
import { renderStatement } from "./render.js";
import { badAddress, databaseOf, failureOf, withConnection } from "./session.js";

export interface Refusal {
  /** Which of the tool's statements. */
  index: number;
  args: Arguments;
  text: string;
  message: string;
  hint: string | undefined;
  /** In `text`. */
  position: number | undefined;
}

export interface Inspection {
  engine: EngineName;
  isSuperuser: boolean;
  refusals: Refusal[];
  /** Those of the last statement, in each of its forms. Empty if it could not be described. */
  columns: Column[][];
}

const CHANGES_TABLES = /^(?:create|alter|drop|rename)$/;

async function describeAll(
  plan: SqlPlan,
  engine: EngineName,
  samples: readonly Arguments[],
  connection: Connection,
  { env, secrets }: CallContext,
): Promise<Inspection> {
  // SQLite opens its file with the first statement, and a missing file is no fault of a query.
  await connection.describe(renderStatement(["select 1"], engine, { args: {}, env, problems: [] }));
  const found: Inspection = { engine, isSuperuser: await connection.isSuperuser(), refusals: [], columns: [] };
  const templates = statementsFor(plan, engine);
  for (const [index, template] of templates.entries()) {
    const seen = new Set<string>();
    let changesTables = false;
    for (const args of samples) {
      const input = { args, env, problems: [] };
      const statement = renderStatement(template, engine, input);
      const { text, isVerbatim, refusal } = statement;
      if (isVerbatim || input.problems.length > 0 || seen.has(text)) continue;
      seen.add(text);
      changesTables ||= CHANGES_TABLES.test(verbOf(statement.code));
      try {
        if (refusal) throw new DatabaseFault("statement", refusal.message);
        const { columns } = await connection.describe(statement);
        if (index === templates.length - 1) found.columns.push(columns);
      } catch (thrown) {
        if (!(thrown instanceof DatabaseFault) || thrown.kind === "connection") throw thrown;
        const { code, hint, position } = thrown.facts;
        const message = cleanMessage(code ? `${thrown.message} (${code})` : thrown.message, secrets);
        found.refusals.push({ index, args, text, message, hint: hint && cleanMessage(hint, secrets), position });
      }
    }
    // Later statements may use what this one makes, which does not exist yet.
    if (changesTables) break;
  }
  return found;
}

/** Rejects with a `ToolFailure` if the database cannot be asked. */
export async function inspect(plan: SqlPlan, samples: readonly Arguments[], context: CallContext): Promise<Inspection> {
  const database = databaseOf(plan, context);
  const { engine } = database;
  const fault = addressFault(database.address);
  if (fault || !engine) throw badAddress(plan, fault);
  return withConnection({ ...plan, rateLimit: undefined }, database, context, (connection) =>
    describeAll(plan, engine, samples, connection, context),
  ).catch((thrown) => {
    throw failureOf(thrown, plan, context.tool.name);
  });
}
