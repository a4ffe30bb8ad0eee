import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { packageFile } from "../package-files.js";
import { FILE_KINDS, type FileKind } from "../validate/meta-schemas.js";
import { writeIfAbsent } from "./write-files.js";

/** The schemas of the project's own installation, which follow upgrades; without one, a copy in the project. */
function schemaFolder(directory: string): string {
  for (let folder = directory; folder !== dirname(folder); folder = dirname(folder)) {
    const installed = join(folder, "node_modules", "hermes-compile", "schemas");
    if (existsSync(installed)) return installed;
  }
  const copy = join(directory, "schemas");
  for (const kind of FILE_KINDS)
    writeIfAbsent(join(copy, `${kind}.schema.json`), readFileSync(packageFile(`schemas/${kind}.schema.json`)));
  return copy;
}

/** The comment that tells an editor which schema a project's file follows. */
export function schemaComment(directory: string, path: string, kind: FileKind): string {
  const schema = relative(dirname(join(directory, path)), join(schemaFolder(directory), `${kind}.schema.json`));
  return `# yaml-language-server: $schema=${schema.startsWith(".") ? "" : "./"}${schema.replaceAll(sep, "/")}\n`;
}
