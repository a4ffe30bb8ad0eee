// Modules in the field must go on working. Never rebuild or edit a frozen fixture: add a folder beside it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { loadModule, root, writeProject } from "./project.js";

export function frozen(name) {
  const folder = join(root, "test/fixtures/frozen", name);
  const read = (path) => readFileSync(join(folder, path), "utf8");
  const sources = Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((path) => path.endsWith(".yaml"))
      .map((path) => [path.replaceAll("\\", "/"), read(path)]),
  );
  /** `change` alters a copy of the module's text. */
  const load = (change = (text) => text) => {
    const directory = writeProject({ "registry.mjs": change(read("generated/registry.mjs")) });
    return import(pathToFileURL(join(directory, "registry.mjs")).href);
  };
  const ways = [
    ["the frozen module", () => load()],
    ["the frozen project, compiled today", () => loadModule(sources)],
  ];
  return { read, load, ways };
}
