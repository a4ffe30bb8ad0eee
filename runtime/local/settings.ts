// The policy for files and commands, with its defaults filled in.

import type { Resource } from "../context/host.js";
import type { Policy } from "../core/api.js";
import { MEGABYTE } from "../core/limits.js";
import { parseBytes, parseMilliseconds } from "../core/quantities.js";

/** Where, in a project's folder, the command line keeps its tokens. */
export const STORE_FOLDER = ".hermes-compile";

export type SandboxType = NonNullable<Policy["sandbox_type"]>;

export interface LocalSettings {
  cwd: string;
  allowedPaths: readonly string[];
  deniedPaths: readonly string[];
  allowDelete: boolean;
  maxFileBytes: number;
  sandboxesAll: boolean;
  sandboxType: SandboxType;
  image: string | undefined;
  maxTimeMs: number;
  maxMemoryBytes: number;
  languages: readonly string[] | undefined;
  network: boolean;
}

export function localSettings(
  { filesystem, sandbox, sandbox_type, sandbox_image, code_execution }: Policy,
  cwd: string,
): LocalSettings {
  return {
    cwd,
    allowedPaths: filesystem?.allowed_paths ?? ["."],
    deniedPaths: filesystem?.denied_paths ?? [],
    allowDelete: filesystem?.allow_delete ?? false,
    maxFileBytes: parseBytes(filesystem?.max_file_size) ?? 10 * MEGABYTE,
    sandboxesAll: sandbox ?? false,
    sandboxType: sandbox_type ?? "bubblewrap",
    image: sandbox_image,
    maxTimeMs: parseMilliseconds(code_execution?.max_time) ?? 30_000,
    maxMemoryBytes: parseBytes(code_execution?.max_memory) ?? 512 * MEGABYTE,
    languages: code_execution?.allowed_languages,
    network: code_execution?.network_access ?? false,
  };
}

export const LOCAL_SETTINGS: Resource<LocalSettings> = {
  open: ({ policy, cwd }) => localSettings(policy, cwd),
};

/** The files that the command line read in place of `.env`. They are protected like it, whatever their names. */
export const ENV_FILES: Resource<readonly string[]> = { open: () => [] };

/** Every file that a registry or one of its views has named as a private key. They are protected like `.env`. */
export const KEY_PATHS: Resource<Set<string>> = { open: () => new Set() };

/** A toolset's setting as a list of names; undefined if it is not set. */
export function listSetting(value: unknown): string[] | undefined {
  return value === undefined || value === null ? undefined : [value].flat().map(String);
}

/** A path in the policy is taken as it is. A denial that silently matched nothing would be worse than none. */
export const isPlainPath = (path: string) => !/[*?]|\$\{?\w/.test(path);
