// Scratch projects, and the two ways to compile them: in this process, or with the built command.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { compile } from "hermes-compile/compiler";
import { afterAll, onTestFinished } from "vitest";
import { stringify } from "yaml";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const cliPath = join(root, "dist/compiler/cli/main.js");

const scratch = mkdtempSync(join(tmpdir(), "hermes-test-"));
mkdirSync(join(scratch, "node_modules"));
symlinkSync(root, join(scratch, "node_modules/hermes-compile"), "junction");
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const asContent = (value) =>
  typeof value === "string" || value instanceof Uint8Array ? value : stringify(value, { lineWidth: 0 });

/** Sources by path, from text, bytes, or values to write as YAML. */
export function sourcesOf(files) {
  return Object.fromEntries(Object.entries(files).map(([path, value]) => [path, asContent(value)]));
}

/** The files of one tool or a list of them. `name` defaults to `t`, and `description` is filled in. */
export function toolFiles(tools) {
  return Object.fromEntries(
    [tools]
      .flat()
      .map((tool) => [`definitions/${tool.name ?? "t"}.yaml`, { name: "t", description: "A tool.", ...tool }]),
  );
}

/** A new folder with these files, from which `hermes-compile` can be imported. */
export function writeProject(files = {}) {
  const directory = mkdtempSync(join(scratch, "project-"));
  for (const [path, content] of Object.entries(sourcesOf(files))) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
  return directory;
}

export function diagnosticsOf(files) {
  return compile(sourcesOf(files)).diagnostics;
}

/** Compiles the files and imports the generated module. */
export async function loadModule(files) {
  const { files: output, diagnostics } = compile(sourcesOf(files), { output: "registry.mjs" });
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new Error(`The test's project does not compile: ${JSON.stringify(errors, null, 2)}`);
  return import(pathToFileURL(join(writeProject(output), "registry.mjs")).href);
}

/** A registry of these tools that is closed when the test ends. `files` adds others, such as toolsets.yaml. */
export async function registryOf(tools, options = {}, files = {}) {
  const module = await loadModule({ ...toolFiles(tools), ...files });
  const registry = module.createRegistry({ env: {}, ...options });
  onTestFinished(() => registry.close());
  return registry;
}

/** Runs a program to its end. It gets PATH and HOME, and nothing else of this process's environment. */
export function run(program, args, { env, cwd, input } = {}) {
  const options = { cwd, env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env }, maxBuffer: 2 ** 28 };
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

export function cli(args, options) {
  return run(process.execPath, [cliPath, ...args], options);
}
