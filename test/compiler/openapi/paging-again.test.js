import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { cli, loadModule, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";

// The document, and what the first release imported from it.
const FIXTURE = new URL("../../fixtures/frozen/import-v1/", import.meta.url);
const TOOLS = ["plain", "other", "linked", "token", "job"];
const pathOf = (id) => `definitions/shop/shop_${id}.yaml`;
const DEFINITIONS = ["definitions/shop/_service.yaml", ...TOOLS.map(pathOf)];

function earlierProject() {
  const paths = ["api.yaml", "toolsets.yaml", "definitions/shop/.import.json", ...DEFINITIONS];
  const cwd = writeProject(
    Object.fromEntries(paths.map((path) => [path, readFileSync(new URL(path, FIXTURE), "utf8")])),
  );
  const read = (path) => readFileSync(join(cwd, path), "utf8");
  return {
    cwd,
    read,
    edit: (path, from, to) => writeFileSync(join(cwd, path), read(path).replaceAll(from, to)),
    pagingOf: (id) => parse(read(pathOf(id))).execution.pagination,
    run: (...flags) => cli(["import", "api.yaml", ...flags], { cwd }),
  };
}

test("tools keep their results and parameters, also where the document changes", async () => {
  const { read, edit, run } = earlierProject();
  expect((await run()).stdout).toMatch(
    /--repage.*2 tools could be paged.*2 tools would be paged otherwise.*5 unchanged/s,
  );
  edit("api.yaml", "Old.", "New.");
  expect((await run()).stdout).toContain("5 updated");

  const rows = [{ id: "a" }];
  const api = await startServer(({ url }) => ({ json: url.startsWith("/plain") ? rows : { rows } }));
  const files = Object.fromEntries(DEFINITIONS.map((path) => [path, read(path)]));
  const registry = (await loadModule(files)).createRegistry({ env: { SHOP_BASE_URL: api.url } });
  onTestFinished(() => registry.close());
  expect((await registry.call("shop_plain", { page: 2 })).data).toEqual(rows);
  expect((await registry.call("shop_linked", { page: 3 })).data).toEqual({ items: rows });
  expect((await registry.call("shop_job", {})).data).toEqual({ items: rows });
  expect(api.requests.map(({ url }) => url)).toEqual(["/plain?page=2", "/linked?page=3", "/job"]);
});

test("--repage takes the tools that match the filters, and they stay paged", async () => {
  const { pagingOf, run } = earlierProject();
  await run("--repage", "--operation", "plain");
  expect((await run()).stdout).toMatch(/1 tool could be paged +shop_other/);
  expect(TOOLS.map((id) => pagingOf(id)?.type)).toEqual(["page", undefined, "link", "cursor", "cursor"]);
  expect((await run("--repage")).stdout).not.toContain("--repage");
  expect(TOOLS.map((id) => pagingOf(id)?.type)).toEqual(["page", "page", "page", "cursor", undefined]);
});

test("paging that the user adds or removes is no conflict", async () => {
  const { edit, run } = earlierProject();
  edit(pathOf("plain"), "  method: GET\n", "  method: GET\n  pagination: { type: link }\n");
  edit(pathOf("token"), / {2}pagination.*\n/g, "");
  const { stdout } = await run();
  expect(stdout).toMatch(/Edited by you.*\n.*shop_plain.*\n.*shop_token/);
  expect(stdout).not.toContain("Conflicts");
});

test("--restore writes an unpaged tool unpaged", async () => {
  const { cwd, edit, pagingOf, run } = earlierProject();
  await run();
  rmSync(join(cwd, pathOf("plain")));
  edit("api.yaml", "Old.", "New.");
  await run("--restore");
  expect(pagingOf("plain")).toBeUndefined();
});

test("paging follows a document that renames the list, and its loss is reported", async () => {
  const { edit, pagingOf, run } = earlierProject();
  edit("api.yaml", "rows:", "entries:");
  expect((await run()).stderr).toMatch(/shop_job: .*whole reply/);
  expect([pagingOf("token").items, pagingOf("job")]).toEqual(["entries", undefined]);
});
