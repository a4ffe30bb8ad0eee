// A write: all of its statements or none, with the record of what became of it.
import type { CallContext } from "../../context/call-context.js";
import { ToolFailure } from "../../core/failure.js";
import { counted } from "../../core/quantities.js";
import { type EngineName, verbOf } from "../../core/sql-text.js";
import { type Answer, type Connection, DatabaseFault, type RowLimits, type Statement } from "./engine/connection.js";

export type Transactor = Pick<Connection, "begin" | "write" | "end">;

/** MySQL commits before and after most other statements, and a procedure may commit within itself. */
const STAYS_IN_TRANSACTION = /^(?:select|insert|update|delete|replace|with|values|table|show|explain|set)$/;
/** No engine says how many rows these change. */
const UNCOUNTED_VERB = /^(?:truncate|drop|alter|do|call|execute|begin|copy|explain)$/;
const NESTED_WRITE = /\(\s*(?:insert\s+into|update\s|delete\s+from|merge\s+into)/i;
const REPLACE_COUNT =
  "A REPLACE of several rows counts both the old and the new ones; INSERT ... ON DUPLICATE KEY UPDATE does not.";

const isRefusal = (thrown: unknown) => thrown instanceof DatabaseFault && thrown.kind !== "connection";

interface Work {
  statements: readonly Statement[];
  engine: EngineName;
  limits: RowLimits;
  maxAffected: number | undefined;
}

export async function transact(
  connection: Transactor,
  { statements, engine, limits, maxAffected = Infinity }: Work,
  { writes, control }: CallContext,
): Promise<Answer> {
  const commitsItself = ({ code }: Statement) => engine === "mysql" && !STAYS_IN_TRANSACTION.test(verbOf(code));
  const isUncounted = (statement: Statement) =>
    commitsItself(statement) || UNCOUNTED_VERB.test(verbOf(statement.code)) || NESTED_WRITE.test(statement.code);
  const uncounted = maxAffected < Infinity && statements.find(isUncounted);
  if (uncounted) {
    const fix = NESTED_WRITE.test(uncounted.code)
      ? 'Take each write out of WITH and make it a statement of its own in a "query" list'
      : "Use a plain INSERT, UPDATE or DELETE";
    throw new ToolFailure(
      "blocked",
      `The database does not count the rows that this statement changes, as max_affected needs. ${fix}, or remove max_affected.`,
    );
  }

  /** For a step after which changes last. */
  const lasting = async <Value>(step: () => Promise<Value>, isAllOrNothing: boolean) => {
    const write = writes.begin();
    write.sent();
    try {
      const value = await step();
      write.accepted();
      return value;
    } catch (thrown) {
      if (isRefusal(thrown) && isAllOrNothing && !control.failure) write.refused();
      throw thrown;
    }
  };

  let last: Answer = { rows: [] };
  let affected = 0;
  try {
    await connection.begin();
    for (const [index, statement] of statements.entries()) {
      const step = () => connection.write(statement, limits);
      last = await (commitsItself(statement)
        ? lasting(step, index === 0 && verbOf(statement.code) !== "call")
        : step());
      affected += last.affected ?? 0;
      if (control.failure) throw control.failure;
      if (affected <= maxAffected) continue;
      const message = `This would change ${counted(affected, "row")}, and max_affected allows ${maxAffected}. It was rolled back.`;
      const countsTwice = engine === "mysql" && statements.some(({ code }) => verbOf(code) === "replace");
      throw new ToolFailure("blocked", countsTwice ? `${message} ${REPLACE_COUNT}` : message);
    }
    await lasting(() => connection.end("commit"), true);
  } catch (thrown) {
    await connection.end("rollback").catch(() => {});
    throw thrown;
  }
  return { ...last, affected };
}
