import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import type { Environment } from "../../runtime/core/api.js";
import { decodeFile } from "../source/decode.js";
import { causeOf } from "./file-errors.js";
import { UserError, warn } from "./terminal.js";

/** dotenv ends a bare value at any "#". Shells and Compose need a space before it, and passwords rely on that. */
const BARE_VALUE_WITH_HASH = /^([ \t]*(?:export[ \t]+)?[\w.-]+[ \t]*=[ \t]*)([^\s'"`#]+#[^\s`]*)/gm;

function readEnvFile(directory: string): Environment {
  try {
    const { text, guessed } = decodeFile(readFileSync(join(directory, ".env")));
    if (guessed) warn(".env is not UTF-8, so it was read as Windows-1252. Save it as UTF-8.");
    return parse(text.replace(BARE_VALUE_WITH_HASH, "$1`$2`"));
  } catch (thrown) {
    // A folder called .env is usually a Python environment.
    if (["ENOENT", "EISDIR"].includes((thrown as NodeJS.ErrnoException).code ?? "")) return {};
    throw new UserError(`.env cannot be read: ${causeOf(thrown)}. Check its permissions.`);
  }
}

/** The project's `.env`, under the real environment. */
export function projectEnvironment(directory: string): Environment {
  return { ...readEnvFile(directory), ...process.env };
}
