import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { cliPath, writeProject } from "../support.mjs";

const PLATFORMS = { Workers: { platform: "neutral", conditions: ["workerd"] }, Node: { platform: "node" } };

export async function measureBundle(_url, report) {
  const directory = writeProject(1);
  execFileSync(process.execPath, [cliPath, "build"], { cwd: directory, stdio: "pipe" });
  const sizes = {};
  for (const [name, platform] of Object.entries(PLATFORMS)) {
    const { outputFiles } = await build({
      absWorkingDir: directory,
      entryPoints: ["generated/registry.ts"],
      bundle: true,
      minify: true,
      write: false,
      format: "esm",
      ...platform,
    });
    const [{ contents }] = outputFiles;
    sizes[name] = contents.length / 1000;
    sizes[`${name}, gzipped`] = gzipSync(contents).length / 1000;
  }
  report.figures("One HTTP tool with a transform, in one minified file", sizes, "KB");
  report.atMost("KB for Workers", sizes.Workers, 300);
}
