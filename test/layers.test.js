import { join } from "node:path";
import { build } from "esbuild";
import { compile } from "hermes-compile/compiler";
import { beforeAll, describe, expect, test } from "vitest";
import { root, run, sourcesOf, toolFiles, writeProject } from "./support/project.js";

describe("the import graph", () => {
  let edges;
  beforeAll(async () => {
    const { metafile } = await build({
      absWorkingDir: root,
      entryPoints: ["dist/compiler/**/*.js", "dist/runtime/**/*.js"],
      bundle: true,
      splitting: true,
      packages: "external",
      platform: "node",
      format: "esm",
      outdir: "unused",
      write: false,
      metafile: true,
      logLevel: "error",
    });
    edges = Object.entries(metafile.inputs).flatMap(([from, { imports }]) => imports.map(({ path }) => [from, path]));
  });

  test.each([
    ["the runtime imports no build-time code", /^dist\/runtime\//, /^(?:dist\/compiler|yaml|handlebars|commander)\b/],
    [
      "only the command line imports the command line",
      /^dist\/compiler\/(?!cli\/)/,
      /^dist\/compiler\/cli\/|^commander/,
    ],
    ["reading YAML precedes all else", /^dist\/compiler\/source\//, /^dist\/compiler\/(?:parse|check|lower|emit)\//],
    ["parsing precedes checks and lowering", /^dist\/compiler\/parse\//, /^dist\/compiler\/(?:check|lower|emit)\//],
    ["emitting comes last", /^dist\/compiler\/(?:check|lower)\//, /^dist\/compiler\/emit\//],
    ["the compiler's stages touch no files", /^dist\/compiler\/(?:source|check|lower|emit)\//, /^node:fs/],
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
