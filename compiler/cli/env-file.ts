import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parse } from "dotenv";
import type { Environment } from "../../runtime/core/api.js";
import { decodeFile } from "../source/decode.js";
import { causeOf } from "./file-errors.js";
import type { EnvOptions } from "./options.js";
import { UserError, warn } from "./terminal.js";

/** dotenv ends a bare value at any "#". Shells and Compose need a space before it, and passwords rely on that. */
const BARE_VALUE_WITH_HASH = /^([ \t]*(?:export[ \t]+)?[\w.-]+[ \t]*=[ \t]*)([^\s'"`#]+#[^\s`]*)/gm;

function readEnvFile(path: string, shown: string): Environment {
  const { text, guessed } = decodeFile(readFileSync(path));
  if (guessed) warn(`${shown} is not UTF-8, so it was read as Windows-1252. Save it as UTF-8.`);
  return parse(text.replace(BARE_VALUE_WITH_HASH, "$1`$2`"));
}

function readDefaultFile(directory: string): Environment {
  try {
    return readEnvFile(join(directory, ".env"), ".env");
  } catch (thrown) {
    // A folder called .env is usually a Python environment.
    if (["ENOENT", "EISDIR"].includes((thrown as NodeJS.ErrnoException).code ?? "")) return {};
    throw new UserError(`.env cannot be read: ${causeOf(thrown)}. Check its permissions.`);
  }
}

function readNamedFile(path: string): Environment {
  try {
    // Node reads this flag's file before the command starts, so a pipe would seem empty.
    if (!statSync(path).isFIFO()) return readEnvFile(path, path);
  } catch (thrown) {
    throw new UserError(`--env-file ${path} cannot be read: ${causeOf(thrown)}.`);
  }
  throw new UserError(
    `--env-file ${path} is a pipe, which can be read only once. Name a file, or export the variables.`,
  );
}

/** Where the files of `--env-file` are: in the project or else, like a plugin, in the working directory. */
export function envFilePaths({ directory, envFile = [] }: EnvOptions): string[] {
  return envFile.map((file) => [resolve(directory, file), resolve(file)].find(existsSync) ?? resolve(directory, file));
}

/** The files of `--env-file` or else the project's `.env`, under the real environment. */
export function projectEnvironment(options: EnvOptions): Environment {
  const files = options.envFile ? envFilePaths(options).map(readNamedFile) : [readDefaultFile(options.directory)];
  return Object.assign({}, ...files, process.env);
}
