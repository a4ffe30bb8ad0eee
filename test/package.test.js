// The package as a user gets it: packed, then installed in a folder that holds nothing else.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { root, run } from "./support/project.js";
import { startServer } from "./support/server.js";
import { typeCheck } from "./support/typescript.js";
import { mcpTool, stdioServer } from "./support/upstream.js";

const scratch = mkdtempSync(join(tmpdir(), "hermes-package-"));
const [staging, project, elsewhere] = ["staging", "project", "elsewhere"].map((name) => join(scratch, name));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const REPLY = { json: { description: "A repository", stargazers_count: 3, open_issues_count: 1, id: 7 } };
const RESULT = { description: "A repository", stars: 3, open_issues: 1 };
const program = (owner) => `
  import { createRegistry } from "./generated/registry.js";
  createRegistry()
    .call("get_repository", { owner: ${owner}, repo: "b" })
    .then((result) => console.log(JSON.stringify(result)));`;

async function succeed(command, args, options) {
  const { status, stdout, stderr } = await run(command, args, options);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

const npm = (args, cwd) => succeed("npm", args, { cwd, env: process.env });
const hermes = (args, env) => succeed(join(project, "node_modules/.bin/hermes-compile"), args, { cwd: project, env });

beforeAll(async () => {
  for (const folder of [staging, project, elsewhere]) mkdirSync(folder);
  // A copy without scripts is packed, as `prepare` would rebuild dist/ under the other tests.
  for (const path of new Set(manifest.files.map((pattern) => pattern.split("/")[0])))
    cpSync(join(root, path), join(staging, path), { recursive: true });
  writeFileSync(join(staging, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  const packed = (await npm(["pack", "--silent"], staging)).trim();
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await npm(["install", "--prefer-offline", "--no-audit", "--no-fund", join(staging, packed)], project);
  await hermes(["init"]);
  await hermes(["build", "--strict"]);
  writeFileSync(join(project, "main.ts"), program('"a"'));
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("the installed command calls a server", async () => {
  const api = await startServer(REPLY);
  const stdout = await hermes(["call", "get_repository", "owner=a", "repo=b"], { GITHUB_API_URL: api.url });
  expect(JSON.parse(stdout)).toEqual(RESULT);
  expect(api.requests).toMatchObject([{ path: "/repos/a/b" }]);
});

test("the installed command has the client for another MCP server", async () => {
  const folder = join(project, "upstream");
  mkdirSync(join(folder, "definitions"), { recursive: true });
  const tool = mcpTool("echo", { description: "Echo.", execution: { mcp: stdioServer().mcp } });
  writeFileSync(join(folder, "definitions/echo.yaml"), JSON.stringify(tool));
  expect(JSON.parse(await hermes(["call", "echo", "a=1", "-C", folder]))).toEqual({ a: 1 });
  rmSync(folder, { recursive: true });
});

test("every export leads to files that were packed", () => {
  const targets = Object.values(manifest.exports).flatMap((to) => (typeof to === "string" ? to : Object.values(to)));
  const installed = join(project, "node_modules/hermes-compile");
  expect(targets.filter((target) => !existsSync(join(installed, target.replace("*", ""))))).toEqual([]);
});

test("the package holds one copy of the runtime for each platform", () => {
  const dist = join(project, "node_modules/hermes-compile/dist");
  const code = readdirSync(dist, { recursive: true }).filter((path) => path.endsWith(".js"));
  const defining = code.filter((path) =>
    /ToolFailure = class|class ToolFailure/.test(readFileSync(join(dist, path), "utf8")),
  );
  expect(defining.map((path) => path.split(/[\\/]/)[0]).sort()).toEqual(["bundle", "web"]);
});

test("the output passes tsc --strict, which rejects a wrong argument type", async () => {
  writeFileSync(
    join(project, "library.ts"),
    'export * from "hermes-compile";\nexport * from "hermes-compile/compiler";',
  );
  expect(await typeCheck(project, ["main.ts", "library.ts"])).toEqual({ status: 0, output: "" });
  writeFileSync(join(project, "wrong.ts"), program("5"));
  expect((await typeCheck(project, ["wrong.ts"])).output).toMatch(/wrong\.ts.*'number' is not assignable to.*'string'/);
});

test.each([
  ["esm", "bundle.mjs"],
  ["cjs", "bundle.cjs"],
])("bundled as %s, it runs where nothing is installed", async (format, name) => {
  const outfile = join(elsewhere, name);
  const options = { bundle: true, platform: "node", format, outfile, logLevel: "silent" };
  const { warnings } = await build({ ...options, entryPoints: [join(project, "main.ts")] });
  expect(warnings).toEqual([]);
  const api = await startServer(REPLY);
  const stdout = await succeed(process.execPath, [outfile], { cwd: elsewhere, env: { GITHUB_API_URL: api.url } });
  expect(JSON.parse(stdout)).toEqual({ ok: true, data: RESULT });
});

test("a CommonJS project is told of its route, which works", async () => {
  const folder = join(project, "commonjs");
  cpSync(join(project, "definitions"), join(folder, "definitions"), { recursive: true });
  writeFileSync(join(folder, "package.json"), "{}");
  const buildIn = async (cwd, ...args) => {
    const command = join(project, "node_modules/.bin/hermes-compile");
    const { status, stderr } = await run(command, ["build", "--strict", ...args], { cwd });
    expect(status, stderr).toBe(0);
    return stderr;
  };
  expect(await buildIn(folder)).toMatch(/^note: .*"type": "module".*-o generated\/registry\.mjs/s);
  expect(await buildIn(project, "-o", "commonjs/other.js")).toMatch(/^note: .* commonjs\/package\.json/);
  expect(await buildIn(folder, "-o", "../other.js")).not.toContain("note:");
  expect(await buildIn(folder, "-o", "generated/registry.mjs")).not.toContain("note:");

  writeFileSync(
    join(folder, "main.js"),
    `import("./generated/registry.mjs")
      .then(({ createRegistry }) => createRegistry().call("get_repository", { owner: "a", repo: "b" }))
      .then((result) => require("node:fs").writeSync(1, JSON.stringify(result)));`,
  );
  const api = await startServer(REPLY);
  const stdout = await succeed(process.execPath, ["main.js"], { cwd: folder, env: { GITHUB_API_URL: api.url } });
  expect(JSON.parse(stdout)).toEqual({ ok: true, data: RESULT });
});

test("bundled in several chunks, it runs where nothing is installed", async () => {
  const outdir = join(elsewhere, "split");
  const options = { bundle: true, splitting: true, platform: "node", format: "esm", chunkNames: "chunks/[hash]" };
  await build({ ...options, outdir, outExtension: { ".js": ".mjs" }, entryPoints: [join(project, "main.ts")] });
  const api = await startServer(REPLY);
  const stdout = await succeed(process.execPath, ["main.mjs"], { cwd: outdir, env: { GITHUB_API_URL: api.url } });
  expect(JSON.parse(stdout)).toEqual({ ok: true, data: RESULT });
});
