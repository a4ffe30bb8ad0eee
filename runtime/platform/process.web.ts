import type { Environment } from "../core/api.js";

export const IS_WEB: boolean = true;

/** Some hosts, such as Workers with `nodejs_compat`, do fill `process.env`. */
export const processVariables = (): Environment =>
  (globalThis as { process?: { env?: Environment } }).process?.env ?? {};
export const workingDirectory = (given = "."): string => given;

export function printLine(line: string): void {
  console.warn(line);
}

export const idlePause = (ms: number) => new Promise<void>((wake) => setTimeout(wake, ms));
