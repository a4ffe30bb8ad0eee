import { appendFileSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { parseDocument } from "../../../dist/compiler/importing/parse-document.js";
import { updateToolsets } from "../../../dist/compiler/importing/toolsets-file.js";
import { cli, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";
import { body, documentOf, object, STRING } from "./support.js";

const get = (operationId, summary = "Old.", tags = ["pets"]) => ({ get: { operationId, summary, tags } });
const run = (cwd, ...args) => cli(["import", ...args], { cwd });
const withBody = ($ref) => documentOf({ "/a": get("a"), "/b": { post: body({ $ref }) } });

test("a second import updates, keeps and reports", async () => {
  const paths = {
    "/a": get("a"),
    "/b": get("b"),
    "/c": get("c"),
    "/d": get("d", "Old.", ["pets", "more"]),
    "/e": get("e"),
  };
  const own = "# Mine.\ntoolsets:\n    mine:   { description: Kept }  # why\n\n# Last.\ndisabled_toolsets: []\n";
  const cwd = writeProject({ "api.yaml": documentOf(paths), "toolsets.yaml": own });
  const pathOf = (id) => join(cwd, `definitions/shop/shop_${id}.yaml`);
  const read = (id) => readFileSync(pathOf(id), "utf8");
  expect((await run(cwd, "api.yaml")).stdout).toMatch(/shop_read_only +5 tools +~\d+ tokens/);

  writeFileSync(pathOf("a"), read("a").replaceAll("\n", "\r\n"));
  appendFileSync(pathOf("b"), "confirm: true\n");
  rmSync(pathOf("e"));
  const edited = read("b");
  const next = { ...paths, "/a": get("renamed", "New."), "/b": get("b", "New."), "/c": undefined };
  writeFileSync(join(cwd, "api.yaml"), JSON.stringify(documentOf(next)));
  const { status, stdout } = await run(cwd, "api.yaml");
  expect([status, parse(read("a")).description, read("b")]).toEqual([0, "New.", edited]);
  for (const line of [/Conflicts.*\n.*shop_b/, /Gone.*\n.*shop_c.yaml +GET \/c/, /Deleted.*\n.*shop_e/])
    expect(stdout).toMatch(line);

  const toolsets = readFileSync(join(cwd, "toolsets.yaml"), "utf8");
  expect(toolsets.replace(/^ {4}shop.*\n(?: {5}.*\n)*/gm, "")).toBe(own);
  expect(parse(toolsets).toolsets).toMatchObject({
    shop_more: { tools: ["shop_d"] },
    shop_read_only: { tools: ["shop_a", "shop_b", "shop_c", "shop_d"] },
  });
  expect((await cli(["check", "--strict"], { cwd })).status).toBe(0);
  expect((await run(cwd, "api.yaml", "--restore")).stdout).toMatch(/created .*shop_e.*Conflicts/s);
});

test.each([
  "",
  "# Only this.",
  "toolsets: # none yet\npolicy: {}\n",
  "toolsets: { a: {} } # flow\n",
  "toolsets:\n  a:\n    description: |\n      b\n  c:\n",
  "toolsets: null\n",
  "---\n# Empty.\n",
])("toolsets are added to %j", (given) => {
  const { text } = updateToolsets("toolsets.yaml", given, new Map([["shop", { description: "Shop" }]]), new Map());
  expect(parse(text)).toEqual({
    ...parse(given),
    toolsets: { ...parse(given)?.toolsets, shop: { description: "Shop" } },
  });
  expect(text).toContain(/#.*/.exec(given)?.[0] ?? "");
});

test("a GET that the user marks as a write leaves the read-only toolset", async () => {
  const cwd = writeProject({ "api.yaml": documentOf({ "/a": get("a"), "/revoke": get("revoke") }) });
  await run(cwd, "api.yaml");
  appendFileSync(join(cwd, "definitions/shop/shop_revoke.yaml"), "read_only: false\n");
  await run(cwd, "api.yaml");
  expect(parse(readFileSync(join(cwd, "toolsets.yaml"), "utf8")).toolsets.shop_read_only.tools).toEqual(["shop_a"]);
});

test("a toolset of the user's is not replaced", () => {
  const given = "toolsets:\n  shop: { tools: [mine] }\n";
  const { text, outcomes } = updateToolsets("toolsets.yaml", given, new Map([["shop", {}]]), new Map());
  expect([text, outcomes.get("shop")]).toEqual([given, "conflict"]);
});

test.each([
  [{ name: "package" }, [], 1, /not an OpenAPI document/],
  ["\n", [], 1, /api.yaml is empty/],
  [`a: ${"[".repeat(20_000)}${"]".repeat(20_000)}`, [], 1, /nested too deeply/],
  ["a: [", [], 1, /neither JSON nor YAML. At line 1/],
  [{ openapi: "4.0.0" }, [], 1, /has version 4.0.0/],
  [withBody("#/components/schemas/Gone"), [], 1, /POST \/b: .*Gone.*--skip-broken/s],
  [withBody("missing.yaml"), [], 1, /missing.yaml cannot be read/],
  [withBody("#/info"), ["--tag", "pet"], 1, /Did you mean "pets"/],
  [withBody("#/info"), ["--name", "../up"], 2, /--name takes/],
  [withBody("#/gone"), ["--dry-run", "--skip-broken"], 0, /Skipped\n +POST \/b.*would create/s],
  ["too large", [], 1, /limit of 64 MB/],
])("nothing is written, case %#", async (given, flags, status, message) => {
  const cwd = writeProject({ "api.yaml": given });
  if (given === "too large") truncateSync(join(cwd, "api.yaml"), 65 * 2 ** 20);
  const result = await run(cwd, "api.yaml", ...flags);
  expect(result.stderr + result.stdout).toMatch(message);
  expect([result.status, readdirSync(cwd)]).toEqual([status, ["api.yaml"]]);
});

test("references are relative to the file that holds them", async () => {
  const cwd = writeProject({
    "api/api.yaml": documentOf({ "/a": { $ref: "paths/a.yaml" } }),
    "api/paths/a.yaml": { post: body({ $ref: "../my%20types.yaml#/a~1b" }) },
    "api/my types.yaml": { "a/b": object({ name: { $ref: "#/Name" } }), Name: STRING },
  });
  await run(cwd, "api/api.yaml");
  expect(parse(readFileSync(join(cwd, "definitions/shop/shop_post_a.yaml"), "utf8")).parameters).toEqual({
    name: STRING,
  });
});

test("a remote reference is fetched only when asked for", async () => {
  const api = await startServer({ json: object({ name: STRING }) });
  const cwd = writeProject({ "api.yaml": withBody(`${api.url}/body.json?key=hush`) });
  const { stdout } = await run(cwd, "api.yaml");
  expect(stdout).toMatch(/body.json" is remote.*--remote-refs/);
  expect(api.requests).toEqual([]);
  expect((await run(cwd, "api.yaml", "--remote-refs")).stdout).toMatch(/Imported 2 of 2/);
});

test("an address's secrets are sent, but neither shown nor stored", async () => {
  const cwd = writeProject({ "local.yaml": STRING });
  const api = await startServer([
    { status: 403 },
    { json: { ...withBody(`file://${cwd}/local.yaml`), servers: [{ url: "v1" }] } },
  ]);
  const address = `${api.url.replace("//", "//me:hush@")}/docs/api.json?key=hush`;
  const results = [await run(cwd, address), await run(cwd, address, "--remote-refs")];
  expect(results.map(({ status }) => status)).toEqual([1, 0]);
  expect(results[1].stdout).toMatch(/Skipped\n +POST \/b/);
  expect(api.requests[1]).toMatchObject({
    url: "/docs/api.json?key=hush",
    headers: { authorization: `Basic ${btoa("me:hush")}` },
  });
  const stored = readdirSync(join(cwd, "definitions/shop")).map((file) =>
    readFileSync(join(cwd, "definitions/shop", file), "utf8"),
  );
  expect(stored.join()).toContain(`${api.url}/docs/v1}`);
  expect(JSON.stringify([results, stored])).not.toContain("hush");
});

test("another API with the same title does not take over the folder", async () => {
  const other = documentOf({ "/b": get("b") }, { servers: [{ url: "https://other.example.com" }] });
  const cwd = writeProject({ "one.json": documentOf({ "/a": get("a") }), "two.json": other });
  await run(cwd, "one.json");
  const { status, stderr } = await run(cwd, "two.json");
  expect([status, stderr]).toEqual([1, expect.stringMatching(/none of this document's operations.*--name shop/)]);
  expect(readFileSync(join(cwd, "definitions/shop/_service.yaml"), "utf8")).not.toContain("other.example.com");
  expect((await run(cwd, "two.json", "--name", "shop")).status).toBe(0);
});

test("the summary tells which credentials are needed, and warns of one that was set for something else", async () => {
  const securitySchemes = { b: { type: "http", scheme: "bearer" }, k: { type: "apiKey", in: "header", name: "Key" } };
  const paths = { "/a": get("a"), "/b": { get: { security: [{ k: [] }] } } };
  const cwd = writeProject({
    "api.json": documentOf(paths, { security: [{ b: [] }], components: { securitySchemes } }),
    "open.json": documentOf({ "/a": get("a") }),
    ".env": "SHOP_TOKEN=hush-hush-hush\n",
  });
  const { stdout, stderr } = await run(cwd, "api.json");
  expect(stdout).toMatch(/SHOP_TOKEN +set .*\n +SHOP_API_KEY +required by 1 tool /);
  expect(stderr).toMatch(/will send SHOP_TOKEN, which you have already set/);
  expect(stdout + stderr).not.toContain("hush");
  expect((await run(cwd, "api.json")).stderr).toBe("");
  expect((await run(cwd, "open.json", "--name", "open")).stderr).toMatch(/names no credentials/);
});

test("a string's YAML numbers keep their spelling", async () => {
  const parameter = "{ name: v, in: query, required: true, schema: { type: string, enum: [1.0, 007], default: 1.0 } }";
  const cwd = writeProject({ "api.yaml": `openapi: 3.0\npaths:\n  /a:\n    get:\n      parameters: [${parameter}]\n` });
  await run(cwd, "api.yaml");
  const { parameters } = parse(readFileSync(join(cwd, "definitions/api/api_get_a.yaml"), "utf8"));
  expect(parameters.v).toEqual({ type: "string", enum: ["1.0", "007"], default: "1.0" });
});

const JSON_TEXT = JSON.stringify(documentOf({ "/a": get("a", "Café.") }), null, "\t");
test.each([
  ["a code fence", Buffer.from(`\`\`\`json\n${JSON_TEXT}\n\`\`\`\n`)],
  ["a comment and a trailing comma", Buffer.from(`// Saved by hand.\n${JSON_TEXT.replace(/\n}$/, ",\n}")}`)],
  ["UTF-16 and CRLF", Buffer.from(`\ufeff${JSON_TEXT.replaceAll("\n", "\r\n")}`, "utf16le")],
])("a document with %s reads as a clean one", (_, bytes) => {
  expect(parseDocument(bytes, "api.json")).toEqual(JSON.parse(JSON_TEXT));
});

test("aliases that stand for 10^12 values are never expanded", async () => {
  const levels = Array.from({ length: 12 }, (_, at) => `  - &a${at + 1} [${Array(10).fill(`*a${at}`)}]\n`).join("");
  const schema = "{ type: *a12, default: *a12, allOf: [{ enum: *a12 }, { enum: *a12 }] }";
  const get = `{ tags: *a12, parameters: [{ name: q, in: query, schema: ${schema} }] }`;
  const cwd = writeProject({
    "api.yaml": `openapi: 3.0.0\nx-a:\n  - &a0 x\n${levels}paths: { /a: { get: ${get} } }\n`,
  });
  expect((await run(cwd, "api.yaml")).stdout).toMatch(/Imported 1 of 1 operation /);
});
