import { randomUUID } from "node:crypto";
import { closeSync, fsync, lstatSync, openSync, renameSync, rmdirSync, rmSync, writeFile } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { namesIn } from "./path-policy.js";
import { isRunning, orElse, ownIdentity } from "./process-identity.js";
import { ensureFolder, replaceable, takeOver, withFolder } from "./storage.js";

const UNFINISHED = /^\.hermes-download-(?:([\w.]+)-)?[\da-f-]{36}\.tmp$/;
/** For a file whose process cannot be seen from here. One that is in use is written to all the time. */
const ABANDONED_AFTER_MS = 3_600_000;

/** Removes what the downloads of killed processes have left. */
function clearAbandoned(folder: string): void {
  for (const name of namesIn(folder)) {
    const found = UNFINISHED.exec(name);
    if (!found) continue;
    const path = join(folder, name);
    orElse(() => {
      if (!(isRunning(found[1] ?? "") ?? Date.now() - lstatSync(path).mtimeMs < ABANDONED_AFTER_MS)) rmSync(path);
    }, undefined);
  }
}

/** A file that is written bit by bit beside its admitted path, and takes that only when it is whole. */
export class IncomingFile {
  /** Its own, so that two downloads to one path do not mix. */
  readonly #name = `.hermes-download-${ownIdentity()}-${randomUUID()}.tmp`;
  #descriptor: number | undefined;
  #madeFolders: string[] = [];

  constructor(
    readonly path: string,
    readonly shown: string,
  ) {}

  async fill(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<void> {
    this.#madeFolders = ensureFolder(dirname(this.path));
    try {
      const descriptor = withFolder(dirname(this.path), (folder) => {
        const before = replaceable(join(folder, basename(this.path)), this.shown);
        clearAbandoned(folder);
        this.#descriptor = openSync(join(folder, this.#name), "wx");
        if (before) takeOver(this.#descriptor, before);
        return this.#descriptor;
      });
      for await (const chunk of chunks) await promisify(writeFile)(descriptor, chunk);
      await promisify(fsync)(descriptor);
    } finally {
      if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    }
  }

  keep(): void {
    withFolder(dirname(this.path), (folder) => {
      const target = join(folder, basename(this.path));
      replaceable(target, this.shown);
      renameSync(join(folder, this.#name), target);
    });
    this.#madeFolders = [];
  }

  /** Does nothing to one that has been kept. */
  discard(): void {
    if (this.#descriptor !== undefined) rmSync(join(dirname(this.path), this.#name), { force: true });
    // One that something else has been put in stays.
    for (const folder of this.#madeFolders.splice(0))
      orElse(() => withFolder(dirname(folder), (parent) => rmdirSync(join(parent, basename(folder)))), undefined);
  }
}
