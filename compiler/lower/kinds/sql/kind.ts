import type { EngineName } from "../../../../runtime/core/sql-text.js";
import type { SqlPlan } from "../../../../runtime/plan/sql.js";
import { entryOf, field, flagOf, type Node, numberOf, scalarsOf, textOf } from "../../../source/nodes.js";
import { type Draft, isCommonSetting, type Kind } from "../../context/kind.js";
import type { Settings, ToolContext } from "../../context/tool-context.js";
import { bytesOf } from "../../literals/quantities.js";
import { lowerOutput } from "../../values/output.js";
import { lowerRateLimit } from "../../values/rate-limit.js";
import { rowsCovered } from "../../values/rows-covered.js";
import { lowerTls } from "../../values/tls.js";
import { lowerDatabase } from "./database.js";
import { lowerStatement } from "./statement.js";

const WRITING_VERB = /^(?:insert|update|delete|merge|replace|create|alter|drop|truncate)$/;
const ALLOW_WRITES = 'If it is meant to write, add "read_only: false" to the tool.';

function checkRead(settings: Settings, verbs: string[], { report, tool }: ToolContext): void {
  const query = entryOf(settings, "query")?.key ?? settings.key;
  const maxAffected = entryOf(settings, "max_affected")?.key;
  const [verb = ""] = verbs;
  if (verbs.length > 1)
    report("conflicting_keys", query, "A list of statements is for a write, and this tool is read-only.", ALLOW_WRITES);
  else if (maxAffected)
    report("conflicting_keys", maxAffected, '"max_affected" is for a write, and this tool is read-only.', ALLOW_WRITES);
  else if (WRITING_VERB.test(verb))
    report(
      "write_in_read_only",
      query,
      `This tool is read-only, so the database will refuse its ${verb.toUpperCase()}.`,
      ALLOW_WRITES,
    );
  else if (flagOf(field(tool, "destructive")))
    report(
      "write_in_read_only",
      field(tool, "destructive") ?? query,
      "This tool is read-only, so it can destroy nothing.",
      ALLOW_WRITES,
    );
}

function lower(settings: Settings, context: ToolContext): Draft<SqlPlan> {
  const { tool, report } = context;
  const { database, engine } = lowerDatabase(settings, context);
  const query = field(settings, "query");
  const writes = flagOf(field(tool, "read_only")) === false;
  const lowerQuery = (node: Node | undefined, dialect: EngineName | undefined) => {
    const texts = scalarsOf(node);
    const statements = texts.map((text) => lowerStatement(text, dialect, texts.length === 1, context));
    const verbs = statements.map(({ verb }) => verb);
    if (!writes) checkRead(settings, verbs, context);
    return statements.map(({ template }) => template);
  };
  const queryOf = (name: EngineName) => lowerQuery(field(query, name), name);
  const isByEngine = query?.kind === "map";
  const format = field(field(settings, "output"), "format");
  if (format && !/^(?:auto|json)$/.test(textOf(format) ?? ""))
    report("conflicting_keys", format, '"format" does not apply to rows.', "Remove it.");
  const output = lowerOutput(field(settings, "output"), "reply", context);
  return {
    plan: {
      type: "sql",
      database,
      statements: isByEngine ? queryOf("postgres") : lowerQuery(query, engine),
      byEngine: isByEngine ? { mysql: queryOf("mysql"), sqlite: queryOf("sqlite") } : undefined,
      writes: writes || undefined,
      maxRows: numberOf(field(settings, "max_rows")),
      maxAffected: numberOf(field(settings, "max_affected")),
      maxResponseBytes: bytesOf(field(settings, "max_response_size")),
      rateLimit: lowerRateLimit(settings, textOf(field(tool, "name")) ?? "", context),
      tls: lowerTls(field(settings, "tls"), context),
      output,
      covers: rowsCovered(output?.transform),
    },
  };
}

/** A statement that starts with a placeholder is a model's, and may be anything. */
const mayDestroy = (template: SqlPlan["statements"][number]) => {
  const start = template.find((part) => typeof part !== "string" || part.trim() !== "");
  return typeof start !== "string" || /^\s*(?:delete|drop|truncate)\b/im.test(start);
};

export const sql: Kind<SqlPlan> = {
  keys: ["query", "database", "max_rows", "max_affected"],
  inherits: (setting) => isCommonSetting(setting) || ["database", "tls", "rate_limit"].includes(setting),
  lower,
  credentials: () => ({}),
  hints: ({ writes, statements, byEngine }) => [
    { readOnly: !writes, destructive: writes && statements.concat(...Object.values(byEngine ?? {})).some(mayDestroy) },
  ],
  toolsetSettings: () => [],
  isPaged: () => false,
  runsModelCode: () => false,
  outline: ({ database }) => ({ database }),
  parts: () => ["sqlKind"],
  expressions: () => [],
};
