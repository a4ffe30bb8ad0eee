// The page of `hermes-compile dev`, as static files that only that command reads.
import { build } from "esbuild";
import { root, writeLicences } from "./package-files.mjs";

export async function bundleWorkbench() {
  const { metafile } = await build({
    entryPoints: ["main.tsx", "style/main.css", "index.html", "icon.svg"].map((name) => `workbench/${name}`),
    entryNames: "[name]",
    loader: { ".html": "copy", ".svg": "copy" },
    outdir: "dist/workbench",
    absWorkingDir: root,
    metafile: true,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
  });
  writeLicences(metafile, "dist/workbench");
}
