import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { stringify } from "yaml";
import { PARAMETERS, TOKEN, TRANSFORMS, toolsOf } from "./workload.mjs";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const cliPath = here("../dist/compiler/cli/main.js");

const scratch = mkdtempSync(join(tmpdir(), "hermes-bench-"));
mkdirSync(join(scratch, "node_modules"));
symlinkSync(here(".."), join(scratch, "node_modules/hermes-compile"), "junction");
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Runs the measures in turn, round after round and starting with another each time. Gives each one's samples. */
export async function interleave(rounds, measures) {
  const names = Object.keys(measures);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const index of names.keys()) {
      const name = names[(index + round) % names.length];
      samples[name].push(await measures[name]());
    }
  }
  return samples;
}

/** Round by round, so that a machine which changes its pace affects both sides alike. */
export const medianRatio = (ours, theirs) => median(ours.map((value, round) => value / theirs[round]));

export const medians = (samples) =>
  Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));

/** Each tool has its own name, description, path and transform. As in a real API, the parameters recur. */
export function definitionOf({ name, description, kind, path }, index) {
  const { properties, required } = PARAMETERS[kind];
  const parameters = Object.fromEntries(
    Object.entries(properties).map(([key, schema]) => [
      key,
      { ...schema, ...(required.includes(key) && { required: true }) },
    ]),
  );
  const execution =
    kind === "get_user"
      ? { url: `${path}/{{id}}` }
      : { url: path, params: { query: "{{query}}", limit: "{{limit}}", state: "{{state}}" } };
  const transform = index < 2 ? TRANSFORMS[kind] : TRANSFORMS[kind].replace('"key"', `"key_${index}"`);
  return { name, description, parameters, execution, output: { list: kind !== "get_user", transform } };
}

/** A project of these tools, a file each, in services of a hundred. */
export function writeDefinitions(tools) {
  const directory = mkdtempSync(join(scratch, "project-"));
  for (const [index, tool] of tools.entries()) {
    const service = `service_${Math.floor(index / 100)}`;
    const folder = join(directory, "definitions", service);
    if (mkdirSync(folder, { recursive: true })) {
      writeFileSync(
        join(folder, "_service.yaml"),
        stringify({ base_url: "${API_URL}", toolset: service, auth: { type: "bearer", token: "${API_TOKEN}" } }),
      );
    }
    writeFileSync(join(folder, `${tool.name}.yaml`), stringify(tool, { lineWidth: 0 }));
  }
  return directory;
}

export const writeProject = (count) => writeDefinitions(toolsOf(count).map(definitionOf));

/** The environment of a peer, with a generated module of `count` tools. */
export const peerEnvironment = (url, count) => environmentOf(url, writeProject(count));

/** Builds the project in `directory`, and gives the environment of a peer. */
export function environmentOf(url, directory) {
  execFileSync(process.execPath, [cliPath, "build", "--strict", "-C", directory, "-o", "registry.mjs"], {
    stdio: "pipe",
  });
  return {
    PATH: process.env.PATH,
    API_URL: url,
    API_TOKEN: TOKEN,
    REGISTRY_MODULE: pathToFileURL(join(directory, "registry.mjs")).href,
  };
}

/** A child that answers messages, once it has sent its first. */
export async function startChild(script, args, options) {
  const child = fork(here(script), args, options);
  const died = once(child, "exit").then(([status]) =>
    Promise.reject(new Error(`${script} ${args[0] ?? ""} ended with status ${status}`)),
  );
  const next = () => Promise.race([once(child, "message").then(([message]) => message), died]);
  return { greeting: await next(), ask: (message) => child.send(message) && next(), stop: () => child.disconnect() };
}
