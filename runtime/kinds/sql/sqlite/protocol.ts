// What passes between a connection and its child process, as JSON.
import type { RowLimits } from "../engine/connection.js";

/** An integer goes as its digits, so that it stays exact and is not bound as a real. */
export type SentValue = string | number | null | { integer: string };

export interface SentStatement {
  text: string;
  code: string;
  values: SentValue[];
}

export type Request =
  | { op: "read" | "write"; statement: SentStatement; limits: RowLimits }
  | { op: "describe"; statement: SentStatement }
  | { op: "begin" | "commit" | "rollback" | "recover" };

export type Reply = { value: unknown } | { refusal: "write" | "statement" | "size"; message: string; code?: string };
