import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { cliPath, writeProject } from "../support.mjs";

const PLATFORMS = { Workers: { platform: "neutral", conditions: ["workerd"] }, Node: { platform: "node" } };

const MCP_TOOL = {
  name: "remote",
  description: "A tool of an MCP server.",
  execution: { type: "mcp", tool: "find", mcp: { url: "https://mcp.example.com/mcp" } },
};

async function sizesOf(directory) {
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
  return sizes;
}

export async function measureBundle(_url, report) {
  const directory = writeProject(1);
  const sizes = await sizesOf(directory);
  report.figures("One HTTP tool with a transform, in one minified file", sizes, "KB");
  report.atMost("KB for Workers", sizes.Workers, 300);
  writeFileSync(join(directory, "definitions/remote.yaml"), JSON.stringify(MCP_TOOL));
  report.figures("The same with a tool of an MCP server", await sizesOf(directory), "KB");
}
