import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { cliPath, interleave, medianRatio, medians, writeProject } from "../support.mjs";
import { TOKEN } from "../workload.mjs";

const FILES = 5_000;
const FILES_A_FOLDER = 10;
const LINES = 200;
/** Each means the same to JavaScript and to `grep -E`. The last one has to be tried line by line. */
const PATTERNS = ["renewLease", "function\\s+renew\\w+", "renewLease\\([^)]*\\)"];
const IGNORED = ["log", "tmp", "pyc", "o", "so", "swp", "bak", "class", "egg", "pid"].flatMap((name) => [
  `*.${name}`,
  `${name}-cache/`,
  `/${name}-output`,
]);

/** About 50 MB of source, of which one file in a hundred has a match. */
function writeSources(root) {
  for (let file = 0; file < FILES; file++) {
    const folder = join(root, `package-${file % 20}`, `module-${Math.floor(file / 20 / FILES_A_FOLDER)}`);
    const lines = Array.from({ length: LINES }, (_, line) =>
      line % 10 === 0
        ? `export function handle${file}Step${line}(request, options) {`
        : `  const value${line} = await resolve(request.items[${line}]);`,
    );
    if (file % 100 === 0) lines.push("function renewLease(lease) {}");
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${file}.js`), `${lines.join("\n")}\n`);
  }
  writeFileSync(join(root, ".gitignore"), IGNORED.join("\n"));
}

export async function measureSearch(_url, report) {
  const project = writeProject(1);
  for (const args of [
    ["add", "file"],
    ["build", "-o", "registry.mjs"],
  ])
    execFileSync(process.execPath, [cliPath, ...args, "-C", project], { stdio: "pipe" });
  const cwd = join(project, "sources");
  writeSources(cwd);
  const { createRegistry } = await import(pathToFileURL(join(project, "registry.mjs")).href);
  // With a secret set, every file is also searched for that.
  const registry = createRegistry({ cwd, env: { API_TOKEN: TOKEN } });
  const timed = (countMatches) => async () => {
    const started = performance.now();
    const count = await countMatches();
    if (count !== FILES / 100) throw new Error(`A search found ${count} lines`);
    return performance.now() - started;
  };
  for (const pattern of PATTERNS) {
    const ms = await interleave(9, {
      search_files: timed(async () => (await registry.call("search_files", { pattern })).data.matches.length),
      grep: timed(() => spawnSync("grep", ["-rnE", pattern, "."], { cwd }).stdout.toString().split("\n").length - 1),
    });
    report.figures(`A search of ${FILES} files for ${pattern}`, medians(ms), "ms");
    report.atMost("against grep -r", medianRatio(ms.search_files, ms.grep), 5);
  }
  await registry.close();
}
