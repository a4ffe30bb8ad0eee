import { access, constants, stat } from "node:fs/promises";
import { basename, delimiter, join } from "node:path";

async function isExecutable(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch {
    return false;
  }
}

/** Where a program is, by its path or by its name on `searchPath`. */
export async function findProgram(program: string, searchPath: string): Promise<string | undefined> {
  const endings = process.platform === "win32" ? ["", ...(process.env.PATHEXT ?? ".EXE").split(";")] : [""];
  const folders = basename(program) === program ? searchPath.split(delimiter).filter(Boolean) : [""];
  for (const folder of folders) {
    for (const ending of endings) {
      const path = join(folder, program + ending);
      if (await isExecutable(path)) return path;
    }
  }
  return undefined;
}
