import { describeBytes } from "../../../runtime/core/quantities.js";
import { type EngineName, engineOf, LEXICONS } from "../../../runtime/core/sql-text.js";
import type { Template } from "../../../runtime/plan/project.js";
import { type SqlPlan, statementsFor } from "../../../runtime/plan/sql.js";
import { canonicalPlan } from "../basis/canonical.js";
import { databasesOf, formsOf } from "./addresses.js";
import { tlsGrants, tlsGuards } from "./connection.js";
import { type Grant, type KindRules, type Reach, type Surroundings, secretGrants } from "./grant.js";
import { plainStatement } from "./statements.js";

const ENGINES = Object.keys(LEXICONS) as EngineName[];

function plainStatements(plan: SqlPlan) {
  const known = engineOf(formsOf(plan.database)[0] ?? "");
  return plan.byEngine
    ? ENGINES.flatMap((engine) => statementsFor(plan, engine).map((one) => plainStatement(one, [engine])))
    : plan.statements.map((one) => plainStatement(one, known ? [known] : ENGINES));
}

/** The placeholders whose arguments become code or names, and not bound values. */
function unboundIn(template: Template): Template {
  return template.flatMap((part) => {
    if (typeof part === "string" || "env" in part) return [];
    if ("put" in part) return "helper" in part.put && /verbatim|identifier/.test(part.put.helper) ? [part] : [];
    return unboundIn([...(part.do ?? []), ...(part.else ?? [])]);
  });
}

function reach(plan: SqlPlan, surroundings: Surroundings): Reach {
  const { database, tls, writes } = plan;
  const targets = databasesOf(database, tls !== undefined);
  const statements = plainStatements(plan);
  const unbound = unboundIn(ENGINES.flatMap((engine) => statementsFor(plan, engine).flat()));
  const helpers = canonicalPlan(unbound);
  const detail = { id: canonicalPlan(statements), text: "with other statements" };
  const grantsAt = (to: (typeof targets)[number]): Grant[] => [
    // An address in a variable may ask for TLS itself.
    { action: "reach", to, keys: ["database", "tls"], tellsLack: typeof database[0] === "string" },
    ...(writes ? [{ action: "write to", to, keys: ["read_only", "query", "database"], detail, writes }] : []),
    ...(helpers.includes('"helper":"verbatim"')
      ? [{ action: "run SQL that a call writes on", to, keys: ["query"] }]
      : []),
    ...(helpers.includes('"helper":"identifier"')
      ? [{ action: "let a call name tables or columns of", to, keys: ["query"] }]
      : []),
  ];
  const grants = [
    ...targets.flatMap(grantsAt),
    ...secretGrants([database, statements], targets, ["database", "query"], surroundings),
    ...tlsGrants(tls, "ca", targets),
    ...tlsGrants(tls, "cert", targets),
  ];
  const keys = ["query"];
  return {
    grants,
    guards: tlsGuards(tls),
    steering: unbound,
    slots: () => statements.map((value) => ({ place: "a statement", value, keys, isCode: true })),
    openReads: unbound.map((value) => ({
      text: canonicalPlan(value).includes('"helper":"verbatim"')
        ? "whatever a call's own SQL asks for"
        : "any table or column",
      value,
      keys,
    })),
  };
}

export const sql: KindRules<SqlPlan> = {
  reach,
  settings: {
    database: "database",
    statements: { keys: ["query"], comparable: (_: never, plan: SqlPlan) => plainStatements(plan) },
    byEngine: null,
    writes: { keys: ["read_only"], show: (writes: boolean) => String(!writes) },
    maxRows: { keys: ["max_rows"], show: String },
    covers: null,
    maxAffected: { keys: ["max_affected"], show: String, isCeiling: true },
    maxResponseBytes: { keys: ["max_response_size"], show: describeBytes },
    rateLimit: "rate_limit",
    tls: "tls",
  },
};
