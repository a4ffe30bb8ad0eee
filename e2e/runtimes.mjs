// One project and one set of calls, on each runtime. Names as arguments, such as `bun deno`, choose among them.
// Needs a built package, openssl, bubblewrap, `npm ci --prefix e2e/runtimes`,
// Deno in DENO_BIN, Node 24 in NODE24_BIN, and Debian's PostgreSQL 15 and MariaDB. ONLY=mcp,users chooses among the checks.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { startApi } from "./runtimes/api.mjs";
import { CHECKS } from "./runtimes/checks.mjs";
import { MCP_CHECKS } from "./runtimes/mcp-checks.mjs";
import { inProcess } from "./runtimes/process-runner.mjs";
import { PROJECT } from "./runtimes/project.mjs";
import { lacksSqlite, SQL_CHECKS } from "./runtimes/sql-checks.mjs";
import { USER_CHECKS } from "./runtimes/user-checks.mjs";
import { WEB_CHECKS } from "./runtimes/web-checks.mjs";
import { inWorkerd } from "./runtimes/workerd-runner.mjs";
import { buildScratch, runCommand, writeScratch } from "./scratch.mjs";
import { check, runAndReport } from "./tally.mjs";

const BUN = fileURLToPath(new URL("runtimes/node_modules/.bin/bun", import.meta.url));
const { DENO_BIN, NODE24_BIN, ONLY } = process.env;

/**
 * `open(variables)` starts a registry and gives `{ call(tool, args), ask(request), another(variables), close() }`.
 * One in a process of its own also has `pid`, `cpuMs()`, `leave()` and `kill()`.
 * `lacks` names the groups of checks that do not apply, and `more` holds groups of its own.
 * Each runtime imports the module as the manual says.
 */
const RUNNERS = {
  node: {
    open: inProcess(process.execPath, [], "generated/plain.mjs"),
    lacks: ["sqlite"],
    more: lacksSqlite(/better-sqlite3/),
  },
  node24: { open: inProcess(NODE24_BIN, [], "generated/registry.ts") },
  bun: { open: inProcess(BUN, ["--no-install"], "generated/registry.js") },
  deno: {
    open: inProcess(DENO_BIN, ["run", "--allow-all", "--cached-only", "--no-lock"], "generated/registry.ts"),
    lacks: ["brotli", "sqlite"],
    more: lacksSqlite(/Deno/),
  },
  workerd: {
    open: inWorkerd,
    lacks: ["lookups", "local", "limits", "programs", "sqlite", "postgres", "mariadb"],
    more: WEB_CHECKS,
  },
};

async function runOn(name) {
  assert.ok(Object.hasOwn(RUNNERS, name), `There is no runner ${name}.`);
  const { open, lacks = [], more } = RUNNERS[name];
  const api = await startApi();
  try {
    const session = await open(api.env);
    const groups = Object.entries({ ...CHECKS, ...MCP_CHECKS, ...SQL_CHECKS, ...USER_CHECKS, ...more });
    for (const [group, checks] of groups.filter(([group]) => ONLY?.split(",").includes(group) ?? true))
      for (const [title, body] of lacks.includes(group) ? [] : Object.entries(checks))
        await check(`${name}: ${title}`, () => body({ ...session, api }));
    await session.close();
  } finally {
    api.close();
  }
}

async function main() {
  writeScratch({ ...PROJECT, "package.json": { type: "module", dependencies: { "hermes-compile": "*" } } });
  writeScratch({
    "actions.mjs": readFileSync(new URL("runtimes/actions.mjs", import.meta.url), "utf8"),
    "store.mjs": 'export { fileTokenStore } from "hermes-compile";',
  });
  await buildScratch("generated/plain.mjs");
  assert.match(await runCommand(["build"]), /^Wrote /m);
  const chosen = process.argv.slice(2);
  for (const name of chosen.length > 0 ? chosen : Object.keys(RUNNERS))
    await check(`${name}: starts, and ends by itself after close()`, () => runOn(name));
}

await runAndReport("runtimes", main);
