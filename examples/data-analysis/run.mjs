// Answers a question from an embedded database: node examples/data-analysis/run.mjs
// SQLite is built into Node from 22.16. On an earlier one, this first installs better-sqlite3 into this folder.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const MODULE = "../../generated/data-analysis/registry.mjs";
const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const run = (program, ...args) => execFileSync(program, args, { stdio: "inherit" });

run(process.execPath, pathOf("../../dist/compiler/cli/main.js"), "build", "--strict", "-C", pathOf("."), "-o", MODULE);
const { createRegistry } = await import(MODULE);

const folder = mkdtempSync(join(tmpdir(), "sales-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const open = () => createRegistry({ cwd: pathOf("."), env: { SALES_FILE: join(folder, "sales.db") } });

if (!(await open().explain("sales_by")).offered) {
  console.log("This Node has no SQLite, so better-sqlite3 is being installed for the example.");
  run("npm", "install", "--no-save", "--prefix", pathOf("."), "better-sqlite3@12");
}
const registry = open();

async function show(tool, args = {}) {
  const result = await registry.invoke(tool, args);
  console.log(`\n${tool} ${JSON.stringify(args)}\n  ${result.text}`);
  return result;
}

await show("load_sales");
const { data } = await show("sales_by", { group: "region", since: "2026-07-01" });
await show("query_sales", { sql: "select product, max(amount) as largest from sales" });
await show("query_sales", { sql: "delete from sales" });
await registry.close();

const [best] = data.rows;
console.log(`\nWhich region has sold most since July? ${best.name}, with ${best.total}.`);
