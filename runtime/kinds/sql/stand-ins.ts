import type { Resource } from "../../context/host.js";
import type { Answer, Statement } from "./engine/connection.js";

/** Answers in the database's place. `index` is the statement's place in its tool's list. */
export type SqlStandIn = (statement: Statement, index: number) => Answer;

export const SQL_STAND_IN: Resource<SqlStandIn | undefined> = { open: () => undefined };
export const SQL_OBSERVER: Resource<((answer: Answer) => void) | undefined> = { open: () => undefined };
