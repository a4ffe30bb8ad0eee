import { randomUUID } from "node:crypto";
import { closeSync, fsync, openSync, renameSync, rmSync, writeFile } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { ensureFolder, replaceable, takeOver, withFolder } from "./storage.js";

/** A file that is written bit by bit beside its admitted path, and takes that only when it is whole. */
export class IncomingFile {
  /** Its own, so that two downloads to one path do not mix. */
  readonly #name = `.hermes-download-${randomUUID()}.tmp`;
  #descriptor: number | undefined;

  constructor(
    readonly path: string,
    readonly shown: string,
  ) {}

  async fill(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<void> {
    ensureFolder(dirname(this.path));
    try {
      const descriptor = withFolder(dirname(this.path), (folder) => {
        const before = replaceable(join(folder, basename(this.path)), this.shown);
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
  }

  /** Does nothing to one that has been kept. */
  discard(): void {
    if (this.#descriptor !== undefined) rmSync(join(dirname(this.path), this.#name), { force: true });
  }
}
