// Builds dist/: tsc for the source, then each worker as one string, which survives a user's bundler.
import { spawnSync } from "node:child_process";
import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, sep } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import standaloneCode from "ajv/dist/standalone/index.js";
import { build } from "esbuild";
import { patchLibraries } from "./library-patches.mjs";
import { entryPointsOf, manifest, root, writeLicences } from "./package-files.mjs";
import { bundleForWeb } from "./web-bundle.mjs";
import { bundleWorkbench } from "./workbench-bundle.mjs";

// Not every package exports its package.json.
const packageFolder = (name) =>
  createRequire(import.meta.url)
    .resolve.paths(name)
    .map((folder) => join(folder, name))
    .find(existsSync);

/** Bundles `worker.ts` of a folder into its `worker-source.js`, with the licences of the libraries in it. */
async function embedWorker(folder, libraries) {
  const { outputFiles } = await build({
    entryPoints: [join(root, folder, "worker.ts")],
    bundle: true,
    minify: true,
    platform: "node",
    format: "cjs",
    target: "node20",
    write: false,
    // A worker meets no charset label, so it needs none of the large tables for Chinese, Japanese and Korean.
    alias: { "@exodus/bytes/encoding-browser.js": "@exodus/bytes/encoding-lite.js" },
    plugins: [patchLibraries],
  });
  const licences = libraries.map(
    (name) => `/*! Includes ${name}.\n\n${readFileSync(join(packageFolder(name), "LICENSE"), "utf8")}*/\n`,
  );
  writeFileSync(
    join(root, "dist", folder, "worker-source.js"),
    `${licences.join("")}export const workerSource = ${JSON.stringify(outputFiles[0].text)};\n`,
  );
}

/** The validators of `schemas/`, as code. Errors carry their schema, from which the diagnostics are worded. */
async function compileMetaSchemas() {
  const { FILE_KINDS, metaSchema } = await import("../dist/compiler/validate/meta-schemas.js");
  const ajv = new Ajv2020({
    allErrors: true,
    verbose: true,
    ownProperties: true,
    strict: false,
    strictNumbers: true,
    inlineRefs: false,
    code: { source: true },
  });
  const names = FILE_KINDS.map((kind) => [kind, `${kind}.schema.json`]);
  for (const [kind, name] of names) ajv.addSchema(metaSchema(kind), name);
  writeFileSync(join(root, "dist/bundle/meta-validators.cjs"), standaloneCode(ajv, Object.fromEntries(names)));
}

/** A file's source. In the runtime, each `import("...")` goes through runtime/platform/node/lazy-import.ts, which says why. */
function withLazyImports(path) {
  const source = readFileSync(path, "utf8");
  if (!path.startsWith(join(root, "runtime", sep))) return source;
  const changed = source.replace(/(?<!typeof )\bimport\("(?!node:)[^"]+"\)/g, "lazily(() => $&)");
  const loader = JSON.stringify(join(root, "runtime/platform/node/lazy-import.ts"));
  return changed === source ? source : `${changed}\nimport { importLazily as lazily } from ${loader};`;
}

/**
 * Node pays for each file that it loads, so the package is joined into a few. Heavy parts still load on first use.
 * Every export and the command are built together: with two copies of a class, `instanceof` would fail between them.
 */
async function bundlePackage() {
  const { dependencies, bin } = manifest;
  const entryPoints = { cli: join(root, "compiler/cli/main.ts"), ...entryPointsOf("default") };
  // Bundling would rewrite the `require` that one of these tests for, and the others are bundles already.
  const keepApart = {
    name: "keep-apart",
    setup(bundler) {
      bundler.onResolve({ filter: /\/(?:worker-source|bundled-require)\.js$/ }, ({ path, resolveDir }) => {
        const built = relative(root, join(resolveDir, path));
        const name = `${basename(dirname(built))}-${basename(built)}`;
        copyFileSync(join(root, "dist", built), join(root, "dist/bundle", name));
        return { path: `./${name}`, external: true };
      });
    },
  };
  // esbuild makes a chunk for each set of importers. If every part imports the whole core, that is one chunk.
  const keepCoreWhole = {
    name: "keep-core-whole",
    setup(bundler) {
      const parts = new Set(Object.values(entryPoints));
      bundler.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
        if (kind === "dynamic-import") parts.add(join(resolveDir, path.replace(/\.js$/, ".ts")));
      });
      const core = JSON.stringify(join(root, "runtime/registry/registry.ts"));
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
        contents: `${withLazyImports(path)}${parts.has(path) ? `\nimport ${core};` : ""}`,
        loader: "ts",
      }));
    },
  };
  // The tables of rare encodings would be 20,000 lines of code to parse at each start. A string is only skipped.
  const keepTablesUnparsed = {
    name: "keep-tables-unparsed",
    setup(bundler) {
      bundler.onLoad({ filter: /multi-byte\.encodings\.json$/ }, ({ path }) => ({
        contents: `module.exports = JSON.parse(${JSON.stringify(JSON.stringify(JSON.parse(readFileSync(path, "utf8"))))});`,
      }));
    },
  };
  const { metafile } = await build({
    entryPoints,
    metafile: true,
    outdir: join(root, "dist/bundle"),
    absWorkingDir: root,
    bundle: true,
    splitting: true,
    platform: "node",
    format: "esm",
    target: "node20",
    // Finding a package costs more than this one's few lines.
    external: Object.keys(dependencies).filter((name) => name !== "leven"),
    plugins: [keepApart, keepCoreWhole, keepTablesUnparsed],
  });
  writeLicences(metafile, "dist/bundle");
  // The settings of MCP clients hold the command's path, so it stays where it is.
  const command = join(root, bin["hermes-compile"]);
  writeFileSync(command, '#!/usr/bin/env node\nimport "../../bundle/cli.js";\n');
  chmodSync(command, 0o755);
}

rmSync(join(root, "dist"), { recursive: true, force: true });
const tsc = spawnSync(process.execPath, [join(packageFolder("typescript"), "bin/tsc"), "-p", root], {
  stdio: "inherit",
});
if (tsc.status !== 0) process.exit(tsc.status ?? 1);
await embedWorker("runtime/jsonata", ["jsonata", "@exodus/bytes"]);
await embedWorker("runtime/readers/xml", ["@rgrove/parse-xml"]);
await embedWorker("runtime/readers/html", ["turndown", "@mixmark-io/domino"]);
await embedWorker("runtime/kinds/sql/sqlite", []);
mkdirSync(join(root, "dist/bundle"));
await compileMetaSchemas();
await bundlePackage();
await bundleForWeb();
await bundleWorkbench();
