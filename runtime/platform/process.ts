import { resolve } from "node:path";
import type { Environment } from "../core/api.js";

export const IS_WEB: boolean = false;

export const processVariables = (): Environment => process.env;
export const workingDirectory = (given = "."): string => resolve(given);

export function printLine(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** A pause that does not keep the process alive. */
export const idlePause = (ms: number) => new Promise<void>((wake) => setTimeout(wake, ms).unref());
