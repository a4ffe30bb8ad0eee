import { readdirSync, readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Host } from "../context/host.js";
import { readVariable } from "../core/environment.js";
import { ToolFailure } from "../core/failure.js";
import { ENV_FILES, KEY_PATHS, LOCAL_SETTINGS, STORE_FOLDER } from "./settings.js";

const PROJECT_FILES = ["definitions", "toolsets.yaml", "toolsets.yml", "generated", ".git"];
const MOST_LINKS = 40;
const ENV_REFUSAL = ".env files are denied, unless policy.filesystem.allowed_paths names them";
const KEY_REFUSAL = "it holds the private key of a tool, and is denied unless policy.filesystem.allowed_paths names it";

export type Access = "read" | "write";

/** Names are compared without case, and without the final dots and spaces that Windows ignores. */
const isEnvName = (name: string) => /^\.env/i.test(name);
const isStoreName = (name: string) => /^\.hermes-compile[. ]*$/i.test(name);
export const isSecretName = (name: string) => isEnvName(name) || isStoreName(name);
export const isGitName = (name: string) => /^\.git[. ]*$/i.test(name);

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** A refusal errs on the side of a file system that ignores case. */
const isCoveredBy = (path: string, folder: string) => isWithin(path.toLowerCase(), folder.toLowerCase());

/** Where a path really leads, also if it, or a link's target, does not exist yet. */
export function realPathOf(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
  }
  const inRealFolder = join(realPathOf(dirname(path), links), basename(path));
  let target: string;
  try {
    target = readlinkSync(inRealFolder);
  } catch {
    return inRealFolder;
  }
  if (links >= MOST_LINKS) throw new ToolFailure("file_error", `${basename(path)} is a link that leads in a circle.`);
  return realPathOf(resolve(dirname(inRealFolder), target), links + 1);
}

/** The real path of a name, which may itself be a link. */
const unfollowed = (path: string) => join(realPathOf(dirname(path)), basename(path));

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** `policy.filesystem` at one moment: links are resolved when it is made, so make one for each call. */
export class PathPolicy {
  readonly cwd: string;
  readonly allowed: string[];
  readonly denied: string[];
  /** The files of `--env-file`. */
  readonly envFiles: readonly string[];
  /** Where those and each `.env*` beside the project really are. */
  readonly envTargets: string[];
  /** Where the files of private keys really are. */
  readonly keyTargets: string[];
  /** Where the token stores of the working directory and the allowed paths are, or would be. */
  readonly stores: string[];
  readonly readOnly: string[];
  /** The paths that all this rests on, before links are resolved. */
  readonly named: string[];
  readonly #home: string;
  /** The files that are protected under whatever name they were given. */
  readonly #secretFiles: string[];

  constructor(host: Host) {
    const { env } = host;
    const local = host.resource(LOCAL_SETTINGS);
    this.#home = readVariable(env, "HOME") ?? homedir();
    this.cwd = realPathOf(local.cwd);
    const real = (path: string) => realPathOf(this.absolute(path));
    this.allowed = [...new Set(local.allowedPaths.map(real))];
    this.denied = local.deniedPaths.map(real);
    this.envFiles = host.resource(ENV_FILES);
    const keyFiles = [...host.resource(KEY_PATHS)];
    this.#secretFiles = [...this.envFiles, ...keyFiles];
    this.named = [
      ...local.allowedPaths,
      ...local.deniedPaths,
      ...this.#secretFiles,
      ...PROJECT_FILES,
      ".env",
      STORE_FOLDER,
    ].map((path) => this.absolute(path));
    const roots = [...new Set([this.cwd, ...this.allowed])];
    const unnamed = (paths: string[]) => [...new Set(paths.map(real))].filter((path) => !this.allowed.includes(path));
    const envsIn = (root: string) =>
      namesIn(root)
        .filter(isEnvName)
        .map((name) => join(root, name));
    this.envTargets = unnamed([...roots.flatMap(envsIn), ...this.envFiles]);
    this.keyTargets = unnamed(keyFiles);
    this.stores = unnamed(roots.map((root) => join(root, STORE_FOLDER)));
    this.readOnly = unnamed(roots.flatMap((root) => PROJECT_FILES.map((name) => join(root, name))));
  }

  absolute(path: string): string {
    return resolve(this.cwd, /^~(?:$|[/\\])/.test(path) ? this.#home + path.slice(1) : path);
  }

  /** As a caller would write it. */
  shown(path: string): string {
    const fromCwd = relative(this.cwd, path);
    return isAbsolute(fromCwd) || fromCwd.split(sep)[0] === ".." ? path : fromCwd.replaceAll(sep, "/") || ".";
  }

  /** Why a real path may not be used; undefined if it may. */
  refusal(path: string, access: Access): string | undefined {
    if (this.denied.some((folder) => isCoveredBy(path, folder))) return "it is in policy.filesystem.denied_paths";
    // The nearest root decides, so that naming a protected path in allowed_paths opens it.
    const root = this.allowed.filter((folder) => isWithin(path, folder)).sort((a, b) => b.length - a.length)[0];
    if (root === undefined)
      return `it is outside policy.filesystem.allowed_paths (${this.allowed.map((folder) => this.shown(folder)).join(", ") || "none"})`;
    const names = path.slice(root.length).split(sep);
    const isUnder = (protectedPaths: string[]) =>
      protectedPaths.some((folder) => isCoveredBy(path, folder) && !isCoveredBy(root, folder));
    if (isUnder(this.keyTargets)) return KEY_REFUSAL;
    if (names.some(isEnvName) || isUnder(this.envTargets)) return ENV_REFUSAL;
    if (names.some(isStoreName) || isUnder(this.stores)) return `${STORE_FOLDER} holds tokens, and is denied`;
    if (access === "write" && (names.some(isGitName) || isUnder(this.readOnly))) {
      return "definitions/, toolsets.yaml, generated/ and .git/ are read-only, unless policy.filesystem.allowed_paths names them";
    }
    return undefined;
  }

  /** Whether a real path is denied for having a `.env*` name, and for no other reason. */
  isDeniedOnlyAsEnv(path: string): boolean {
    const names = path.split(sep);
    return (
      this.refusal(path, "read") === ENV_REFUSAL &&
      names.some(isEnvName) &&
      !names.some((name) => isStoreName(name) || isGitName(name)) &&
      !this.stores.some((store) => isCoveredBy(path, store))
    );
  }

  /** A link on the way may be protected by its own name, whatever it leads to. */
  #refusalByLinkName(path: string, access: Access): string | undefined {
    for (let at = path; at !== dirname(at); at = dirname(at)) {
      if (this.#secretFiles.some((file) => basename(file) === basename(at) && unfollowed(file) === unfollowed(at)))
        return this.refusal(realPathOf(at), access);
      if (!isSecretName(basename(at))) continue;
      const [itself, real] = [unfollowed(at), realPathOf(at)];
      const isNamed = this.allowed.some((root) => isWithin(root, real) && isWithin(realPathOf(path), root));
      if (itself !== real && !isNamed) return this.refusal(itself, access);
    }
    return undefined;
  }

  /** The real path, if the policy allows it. With `followsLast` off, a final link is itself the subject. */
  admit(given: string, access: Access, followsLast = true): string {
    const path = this.absolute(given);
    const real = followsLast ? realPathOf(path) : unfollowed(path);
    const refusal = this.refusal(real, access) ?? this.#refusalByLinkName(path, access);
    if (refusal)
      throw new ToolFailure("blocked", `${given} may not be ${access === "read" ? "read" : "changed"}: ${refusal}.`);
    return real;
  }
}
