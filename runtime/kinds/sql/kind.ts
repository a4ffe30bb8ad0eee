import type { Kind } from "../../context/kind.js";
import { engineOf } from "../../core/sql-text.js";
import type { SqlPlan } from "../../plan/sql.js";
import { addressOf } from "./address.js";
import { findDriver, installHint, isUnfitRuntime, PACKAGES } from "./engine/driver.js";
import { SQL_STAND_IN } from "./stand-ins.js";

export const SQL: Kind<SqlPlan> = {
  load: async () => (await import("./executor.js")).prepareSql,
  reachesMachine: false,
  recordsWrites: true,
  isTimed: true,

  obstacle({ database }, { tool, env }) {
    if (!isUnfitRuntime("sqlite") || engineOf(addressOf(database, env)) !== "sqlite") return undefined;
    const message = `${tool.name} queries SQLite, and Deno's driver can give part of the rows for a query that failed.`;
    return { code: "unsupported_platform", message, hint: installHint("sqlite") };
  },

  probes({ database }, { host, env }) {
    const engine = engineOf(addressOf(database, env));
    if (!engine || host.resource(SQL_STAND_IN) || findDriver(engine, host.cwd)) return [];
    const why = `the package ${PACKAGES[engine]} is not installed`;
    const attempt = async () => (findDriver(engine, host.cwd) ? undefined : why);
    return [{ key: why, attempt, code: "missing_package", lead: "needs a driver", hint: installHint(engine) }];
  },

  async faults({ database }, { tool, env }) {
    const hint = (await import("./address-fault.js")).addressFault(addressOf(database, env));
    if (!hint) return [];
    const message = `${tool.name} has no valid database address.`;
    return [{ severity: "error", code: "invalid_variable", message, hint }];
  },
};
