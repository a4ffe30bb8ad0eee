// What both bundles read from the package and add to it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/** The source of each export that has this condition, by the name of its built file. */
export const entryPointsOf = (condition) =>
  Object.fromEntries(
    Object.values(manifest.exports)
      .filter((targets) => targets.types && targets[condition])
      .map((targets) => [
        basename(targets[condition], ".js"),
        join(root, targets.types.replace(/^\.\/dist\/(.*)\.d\.ts$/, "$1.ts")),
      ]),
  );

/** Puts the licence of each library that went into a bundle beside it. */
export function writeLicences({ inputs }, folder) {
  const libraries = new Set(
    Object.keys(inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
  );
  const licences = [...libraries].sort().map((library) => {
    const file = readdirSync(join(root, library)).find((name) => /^licen[cs]e/i.test(name));
    const { name, license, author } = JSON.parse(readFileSync(join(root, library, "package.json"), "utf8"));
    return `${name}\n\n${file ? readFileSync(join(root, library, file), "utf8") : `${license}, by ${author?.name ?? author}\n`}`;
  });
  writeFileSync(join(root, folder, "LICENSES.txt"), licences.join("\n----\n\n"));
}
