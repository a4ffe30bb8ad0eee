// The files that tools name as their private keys. They are known before any call has used one.
import type { KeyFiles, Resource } from "../context/host.js";
import { BoundedCache } from "../core/bounded-cache.js";
import { KEY_PATHS } from "../local/settings.js";
import { variablesOf } from "../plan/by-variables.js";
import { blocksIn, linesOf } from "./pem.js";
import { absolutePath, namesFile, settingOf, sourceIfAny } from "./source.js";

/** A key's last line may be too short to tell it from other text. */
const SHORTEST_LINE = 32;

const LINES: Resource<BoundedCache<string, string[][]>> = { open: () => new BoundedCache(256) };

const linesOfKeys = (text: string) =>
  (blocksIn(text) ?? []).filter(({ label }) => label.endsWith("PRIVATE KEY")).map(linesOf);

function note(...[{ host, env }]: Parameters<KeyFiles["note"]>) {
  const files = host.catalog.keys.filter((key) => namesFile(settingOf(key, env), { host, env }));
  for (const key of files) host.resource(KEY_PATHS).add(absolutePath(settingOf(key, env), { host, env }));
  return files;
}

export const KEY_FILES: KeyFiles = {
  note,
  read(scope, byLine) {
    const files = note(scope);
    const keys = files.flatMap((key) => {
      const text = sourceIfAny(key, scope);
      return scope.host.resource(LINES).obtain(text, () => linesOfKeys(text));
    });
    const lines = byLine ? keys.flat().filter(({ length }) => length >= SHORTEST_LINE) : [];
    return {
      secrets: [...keys.map((key) => key.join("\n")), ...lines],
      paths: variablesOf(files).filter((name) => scope.host.catalog.isOnlyKey(name)),
    };
  },
};
