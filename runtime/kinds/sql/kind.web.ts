import { unsupportedKind } from "../../context/unsupported-kind.js";
import type { SqlPlan } from "../../plan/sql.js";

export const SQL = /* @__PURE__ */ unsupportedKind<SqlPlan>("databases");
