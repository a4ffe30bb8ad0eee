// To cover a new code, put a small project that gives only that code in test/fixtures/diagnostics/<code>/,
// run `npx vitest run diagnostics --update`, and read the expected.txt that it writes.
import { cpSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { analyzeFiles, readProjectFiles } from "../../../dist/compiler/cli/project-files.js";
import { CATALOGUE } from "../../../dist/compiler/diagnostics/catalogue.js";
import { renderDiagnostic } from "../../../dist/compiler/diagnostics/render.js";
import { cli, root, writeProject } from "../../support/project.js";

const fixtures = join(root, "test/fixtures/diagnostics");
const codes = readdirSync(fixtures)
  .filter((name) => !name.includes("."))
  .sort();

/** What cannot be kept in a repository, and is added to a copy of the fixture. */
const SETUP = {
  unreadable_file: (at) => symlinkSync("nowhere.yaml", at("definitions/link.yaml")),
  write_failed: (at) => writeFileSync(at("generated"), ""),
  file_too_large: (at) => writeFileSync(at("definitions/large.yaml"), "#".repeat(6 * 2 ** 20)),
  legacy_encoding: (at) => writeFileSync(at("definitions/search.yaml"), "# Größe\n", { encoding: "latin1", flag: "a" }),
  too_many_tools: (at) => {
    const tool = (n) => `name: get_${n}\ndescription: Get it.\nexecution: { url: "https://example.com/${n}" }\n`;
    writeFileSync(at("definitions/many.yaml"), Array.from({ length: 128 }, (_, n) => tool(n)).join("---\n"));
  },
  database_unreachable: (at) => writeFileSync(at(".env"), "DATABASE_URL=oracle://db\n"),
  too_many_aliases: (at) => writeFileSync(at("definitions/many.yaml"), `- &a 1\n${"- *a\n".repeat(1001)}`),
};

/** The codes that only a command gives. */
const COMMANDS = {
  write_failed: ["build"],
  stale_output: ["build", "--check"],
  not_checked_live: ["check", "--live"],
  database_unreachable: ["check", "--live"],
  server_unreachable: ["check", "--live"],
};

/** The codes that only a database gives. e2e/sql/live.mjs covers them. */
const FROM_A_DATABASE = ["query_refused", "stale_schema", "superuser_role"];

/** Those that only an MCP server gives. ../upstream/drift.test.js covers them. */
const FROM_A_SERVER = ["stale_hint", "upstream_mismatch", "upstream_tool_gone"];

/** The codes that only a target gives. */
const TARGETS = {
  target_rejects: ["anthropic", "mcp"],
  target_may_reject: ["gemini"],
  cannot_be_strict: ["openai"],
  too_many_tools: ["openai"],
};

async function renderedFor(code, directory) {
  if (COMMANDS[code]) return (await cli(COMMANDS[code], { cwd: directory })).stderr;
  const { diagnostics } = analyzeFiles(readProjectFiles(directory), undefined, TARGETS[code]);
  return diagnostics.map((found) => `${renderDiagnostic(found, found.file, (_, text) => text)}\n`).join("\n");
}

test("every code has a fixture, and every fixture a code", () => {
  expect([...codes, ...FROM_A_DATABASE, ...FROM_A_SERVER].sort()).toEqual(Object.keys(CATALOGUE).sort());
});

test.each(codes)("%s", async (code) => {
  const directory = writeProject();
  cpSync(join(fixtures, code), directory, { recursive: true });
  SETUP[code]?.((path) => join(directory, path));
  const rendered = await renderedFor(code, directory);
  expect(new Set(rendered.match(/^\w+\[\w+\]/gm))).toEqual(new Set([`${CATALOGUE[code]}[${code}]`]));
  await expect(rendered).toMatchFileSnapshot(join(fixtures, code, "expected.txt"));
});
