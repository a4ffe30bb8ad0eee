// Builds dist/web: the runtime and the adapters for platforms that have `fetch` and no part of Node.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { patchLibraries } from "./library-patches.mjs";
import { entryPointsOf, root, writeLicences } from "./package-files.mjs";

/** `NAME.web.ts` takes the place of `NAME.ts`. */
const preferWebTwins = {
  name: "prefer-web-twins",
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) => {
      const twin = join(resolveDir, path.replace(/\.js$/, ".web.ts"));
      return existsSync(twin) ? { path: twin } : undefined;
    });
  },
};

export async function bundleForWeb() {
  const { metafile } = await build({
    entryPoints: entryPointsOf("workerd"),
    outdir: join(root, "dist/web"),
    absWorkingDir: root,
    bundle: true,
    splitting: true,
    metafile: true,
    // With no platform, any `node:` import fails the build.
    platform: "neutral",
    conditions: ["browser"],
    // Not the `browser` field: with it, turndown would want a DOM, which Workers does not have.
    mainFields: ["module", "main"],
    // It is published as CommonJS, from which a bundler can drop nothing, along with its sources.
    alias: { "@rgrove/parse-xml": "./node_modules/@rgrove/parse-xml/src/index.ts" },
    format: "esm",
    target: "es2023",
    // The program's own copy holds its tracer.
    external: ["@opentelemetry/api"],
    plugins: [preferWebTwins, patchLibraries],
  });
  writeLicences(metafile, "dist/web");
}
