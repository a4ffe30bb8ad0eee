import type { CallContext } from "../../context/call-context.js";
import type { Executor } from "../../context/kind.js";
import { traced } from "../../context/trace.js";
import { withPlainNumbers } from "../../core/json/exact-numbers.js";
import { isRecord } from "../../core/json/value.js";
import { LIMITS } from "../../core/limits.js";
import { withCutShown } from "../../jsonata/cut-rows.js";
import { shapeOutput } from "../../jsonata/output.js";
import { type SqlPlan, statementsFor } from "../../plan/sql.js";
import { withoutPasswords } from "../../result/redaction.js";
import { addressFault } from "./address-fault.js";
import type { Answer, Connection, RowLimits, Statement } from "./engine/connection.js";
import { type Rendered, renderStatement } from "./render.js";
import { badAddress, type Database, databaseOf, failureOf, withConnection } from "./session.js";
import { SQL_OBSERVER, SQL_STAND_IN, type SqlStandIn } from "./stand-ins.js";
import { type Transactor, transact } from "./transaction.js";

const DEFAULT_ROWS = 200;

type Runner = Transactor & Pick<Connection, "read">;

/** Drops whole rows from the end. Undefined if not even one fits, as a part of it then says more. */
function fitRows(data: unknown, budget: number): string | undefined {
  if (!isRecord(data) || !Array.isArray(data.rows)) return undefined;
  let room = budget - JSON.stringify({ ...data, rows: [], truncated: true }).length + 1;
  const kept = data.rows.findIndex((row) => {
    room -= JSON.stringify(row).length + 1;
    return room < 0;
  });
  return kept > 0 ? JSON.stringify({ ...data, rows: data.rows.slice(0, kept), truncated: true }) : undefined;
}

function playedBy(standIn: SqlStandIn): Runner {
  let index = 0;
  const answer = async (statement: Statement, limits: RowLimits): Promise<Answer> => {
    const { rows, truncated, affected } = standIn(statement, index++);
    const isCut = truncated || rows.length > limits.rows;
    return { rows: rows.slice(0, limits.rows), ...(isCut && { truncated: true }), affected };
  };
  const read = (statement: Statement, limits: RowLimits) =>
    answer(statement, limits).then(({ affected, ...rest }) => rest);
  return { read, write: answer, begin: async () => {}, end: async () => {} };
}

function observed(connection: Connection, observe: (answer: Answer) => void): Runner {
  const noted = (answer: Answer) => {
    observe(answer);
    return answer;
  };
  return {
    read: (statement, limits) => connection.read(statement, limits).then(noted),
    write: (statement, limits) => connection.write(statement, limits).then(noted),
    begin: () => connection.begin(),
    end: (how) => connection.end(how),
  };
}

async function run(plan: SqlPlan, database: Database, statements: Rendered[], context: CallContext): Promise<unknown> {
  const { host, tool } = context;
  const { engine = "postgres" } = database;
  const limits = { rows: plan.maxRows ?? DEFAULT_ROWS, bytes: plan.maxResponseBytes ?? LIMITS.responseBytes };
  const work = (runner: Runner) =>
    plan.writes
      ? transact(runner, { statements, engine, limits, maxAffected: plan.maxAffected }, context)
      : runner.read(statements[0] as Statement, limits);
  const [standIn, observe] = [host.resource(SQL_STAND_IN), host.resource(SQL_OBSERVER)];
  for (const { refusal } of statements) if (refusal && (database.engine || refusal.code === "blocked")) throw refusal;
  const ask = async (): Promise<Answer> => {
    try {
      return await (standIn
        ? work(playedBy(standIn))
        : withConnection(
            plan,
            database,
            context,
            observe ? (connection) => work(observed(connection, observe)) : work,
          ));
    } catch (thrown) {
      throw failureOf(thrown, plan, tool.name);
    }
  };
  const body = await (host.onTrace
    ? traced(context, { type: "sql" }, ask, ({ rows, affected }) => ({
        count: affected ?? rows.length,
        bytes: Buffer.byteLength(JSON.stringify(rows ?? [])),
      }))
    : ask());
  if (!plan.output?.transform) context.notes.fit = fitRows;
  const result = shapeOutput(plan.output, { body }, context);
  return body.truncated ? withCutShown(await result, body.rows.length, plan, context) : result;
}

export const prepareSql: Executor<SqlPlan> = (plan, context) => {
  const database = databaseOf(plan, context);
  const fault = addressFault(database.address);
  if (fault && !context.host.resource(SQL_STAND_IN)) throw badAddress(plan, fault);
  const statements = statementsFor(plan, database.engine ?? "postgres").map((template) =>
    renderStatement(template, database.engine ?? "postgres", context),
  );
  return {
    run: () => run(plan, database, statements, context),
    preview() {
      const shown = statements.map(({ text, parameters }) => ({
        query: text,
        params: withPlainNumbers(parameters.map(({ value }) => value)),
      }));
      const what = shown.length === 1 ? shown[0] : { statements: shown };
      return { database: withoutPasswords(database.address), read_only: !plan.writes, ...what };
    },
  };
};
