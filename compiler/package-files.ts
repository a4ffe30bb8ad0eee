import { fileURLToPath } from "node:url";

/** A file of the installed package, such as `schemas/tool.schema.json`. This module runs from a folder directly under `dist/`. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}
