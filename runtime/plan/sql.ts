import type { EngineName } from "../core/sql-text.js";
import type { RateLimitPlan } from "./http.js";
import type { ExecutionBase, Template } from "./project.js";
import type { TlsPlan } from "./tls.js";

export type BoundType = "integer" | "number" | "boolean";

/** What the parameter behind a placeholder is declared to be. For a list, `type` is that of its items. */
export interface Binding {
  type?: BoundType;
  isList?: boolean;
  /** It has `format: date-time`. */
  isInstant?: boolean;
}

export interface SqlPlan extends ExecutionBase {
  type: "sql";
  /** Reads variables only. */
  database: Template;
  /** Each is an author's text with placeholders, or one `verbatim` placeholder alone. */
  statements: Template[];
  /** If each engine has its own. `statements` are then those of PostgreSQL. */
  byEngine?: { mysql: Template[]; sqlite: Template[] };
  writes?: boolean;
  maxRows?: number;
  /** For a transform that never reads `truncated`: it needs all rows, or only the `first` so many. */
  covers?: { first?: number };
  maxAffected?: number;
  maxResponseBytes?: number;
  rateLimit?: RateLimitPlan;
  tls?: TlsPlan;
}

export const statementsFor = ({ statements, byEngine }: SqlPlan, engine: EngineName): Template[] =>
  engine === "postgres" || !byEngine ? statements : byEngine[engine];
