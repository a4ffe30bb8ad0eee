import { describeBytes } from "../../../runtime/core/quantities.js";
import type { Template } from "../../../runtime/plan/project.js";
import type { SqlPlan } from "../../../runtime/plan/sql.js";
import { canonicalPlan } from "../basis/canonical.js";
import { databasesOf } from "./addresses.js";
import { tlsGrants, tlsGuards } from "./connection.js";
import { type Grant, type KindRules, type Reach, type Surroundings, secretGrants } from "./grant.js";

/** Where a statement has quotes or comments, spaces and line breaks may mean something. */
function tidied(statement: Template): Template {
  const isPlain = statement.every((part) =>
    typeof part === "string" ? !/['"`$#[]|--|\/\*/.test(part) : "put" in part,
  );
  return statement
    .map((part, index) => {
      if (typeof part !== "string") return part;
      const spaced = isPlain ? part.replace(/\s+/g, " ") : part;
      const started = index === 0 ? spaced.trimStart() : spaced;
      return index === statement.length - 1 ? started.trimEnd() : started;
    })
    .filter((part) => part !== "");
}

const allStatements = ({ statements, byEngine }: SqlPlan) =>
  [statements, byEngine?.mysql ?? [], byEngine?.sqlite ?? []].map((list) => list.map(tidied));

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
  const statements = allStatements(plan);
  const unbound = unboundIn(statements.flat(2));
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
  return { grants, guards: tlsGuards(tls), steering: unbound };
}

export const sql: KindRules<SqlPlan> = {
  reach,
  settings: {
    database: "database",
    statements: { keys: ["query"], comparable: (_: never, plan: SqlPlan) => allStatements(plan) },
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
