import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { compile } from "hermes-compile/compiler";
import { describe, expect, test } from "vitest";
import { root, run, sourcesOf, toolFiles, writeProject } from "./support/project.js";

/** Bottom first. A folder imports only from those before it, types included. */
const LAYERS = {
  runtime:
    `core plan call platform catalog result arguments templates context jsonata readers local processes redis tls tokens limits kinds
    offers dispatch registry codegen tooling integrations index.ts`.split(/\s+/),
  compiler:
    "package-files.ts diagnostics source validate lower link emit project diff importing testing openapi samples curl postman upstream live cli index.ts".split(
      " ",
    ),
};

const edges = Object.keys(LAYERS)
  .flatMap((top) =>
    readdirSync(join(root, top), { recursive: true }).map((path) => `${top}/${path.replaceAll("\\", "/")}`),
  )
  .filter((path) => path.endsWith(".ts"))
  .flatMap((from) =>
    [...readFileSync(join(root, from), "utf8").matchAll(/(?:\bfrom |\bimport\(?\s?)"([\w@.][^"\s]*)"/g)].map(
      ([, to]) => [from, to.startsWith(".") ? posix.join(from, "..", to).replace(/\.js$/, ".ts") : to],
    ),
  );

describe("the import graph", () => {
  test.each(Object.entries(LAYERS))("each folder of %s imports only from those below it", (top, layers) => {
    expect(readdirSync(join(root, top)).sort()).toEqual([...layers].sort());
    const heightOf = (path) => layers.indexOf(path.split("/")[1]);
    const inside = edges.filter((edge) => edge.every((path) => path.startsWith(`${top}/`)));
    expect(inside.length).toBeGreaterThan(100);
    expect(inside.filter(([from, to]) => heightOf(to) > heightOf(from))).toEqual([]);
  });

  test("no two folders side by side import each other, at any depth", () => {
    const pairs = new Set();
    for (const [from, to] of edges.map((edge) => edge.map((path) => path.split("/").slice(0, -1)))) {
      const fork = from.findIndex((name, depth) => name !== to[depth]);
      if (fork >= 0 && fork < to.length)
        pairs.add([from, to].map((path) => path.slice(0, fork + 1).join("/")).join(" "));
    }
    expect(pairs).toContain("runtime/kinds/http/paging runtime/kinds/http/layers");
    expect([...pairs].filter((pair) => pairs.has(pair.split(" ").reverse().join(" ")))).toEqual([]);
  });

  test.each([
    ["the runtime imports no build-time code", /^runtime\//, /^(?:compiler\/|(?:yaml|handlebars|commander)$)/],
    ["only the command line imports commander", /^compiler\/(?!cli\/)/, /^commander$/],
    ["the compiler's stages touch no files", /^compiler\/(?:source|lower|link|emit)\//, /^node:fs/],
    [
      "the command line and YAML tests reach a registry through one door",
      /^compiler\/(?:cli|testing)\//,
      /^runtime\/(?:call|platform|context|local|processes|redis|tls|tokens|limits|kinds|offers|dispatch|registry|tooling\/(?!index))/,
    ],
    ...readdirSync(join(root, "runtime/kinds"))
      .filter((name) => !name.endsWith(".ts"))
      .map((kind) => [
        `${kind} imports no other kind`,
        RegExp(`^runtime/kinds/${kind}/`),
        RegExp(`^runtime/kinds/(?!${kind}/)`),
      ]),
  ])("%s", (_, importer, forbidden) => {
    const outgoing = edges.filter(([from]) => importer.test(from));
    expect(outgoing).not.toEqual([]);
    expect(outgoing.filter(([, to]) => forbidden.test(to))).toEqual([]);
  });
});

test("importing a module and listing its tools loads neither Ajv, undici nor JSONata", async () => {
  const tool = {
    parameters: { id: { type: "string", required: true, pattern: "^a" } },
    execution: { url: "${API}/x/{{id}}" },
    output: { transform: "$uppercase(name)" },
  };
  const directory = writeProject({
    ...compile(sourcesOf(toolFiles(tool)), { output: "registry.mjs" }).files,
    // The debugger hears of every script, whether it was imported or required.
    "main.mjs": `
      import { Session } from "node:inspector";
      const session = new Session();
      const scripts = [];
      session.connect();
      session.on("Debugger.scriptParsed", ({ params }) => scripts.push(params.url));
      session.post("Debugger.enable");
      const { createRegistry } = await import("./registry.mjs");
      const offered = await createRegistry({ env: { API: "http://127.0.0.1" } }).definitions();
      console.log(JSON.stringify({ offered: offered.length, scripts }));`,
  });
  const { offered, scripts } = JSON.parse((await run(process.execPath, [join(directory, "main.mjs")])).stdout);
  expect(offered).toBe(1);
  expect(scripts).toContainEqual(expect.stringContaining("/v1.js"));
  expect(scripts.filter((url) => /node_modules\/(?:ajv|undici|jsonata)|worker-source/.test(url))).toEqual([]);
});
