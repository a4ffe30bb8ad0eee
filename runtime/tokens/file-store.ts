import { randomBytes } from "node:crypto";
import { open, readFile, rename, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { TokenStore } from "../core/api.js";
import { ToolFailure } from "../core/failure.js";
import { getOwn, isRecord } from "../core/json/value.js";
import { withFileLock } from "../local/file-lock.js";
import { STORE_FOLDER } from "../local/settings.js";
import { OWN_KEY } from "./sealed-entry.js";

type Entries = Record<string, { value: string; expiresAt?: number }>;

const readIfThere = (path: string) =>
  readFile(path, "utf8").catch((thrown: NodeJS.ErrnoException) => {
    if (thrown.code !== "ENOENT") throw thrown;
    return undefined;
  });

async function readEntries(path: string): Promise<Entries> {
  const text = await readIfThere(path);
  if (text === undefined) return {};
  let file: unknown;
  try {
    file = JSON.parse(text.trim());
  } catch {
    // Worded below: the parser's message would quote the file.
  }
  if (!isRecord(file) || file.version !== 1 || !isRecord(file.entries))
    throw new ToolFailure(
      "unavailable",
      `${path} is damaged, or from a later version. Restore it, or delete it and set new refresh tokens.`,
    );
  const entries = Object.entries(file.entries as Entries);
  return Object.fromEntries(entries.filter(([, { expiresAt = Infinity }]) => expiresAt > Date.now()));
}

/** On the disk before it returns, as the token that it replaces is spent. */
async function writePrivately(path: string, text: string): Promise<void> {
  const staged = await open(`${path}.new`, "w", 0o600);
  try {
    await staged.writeFile(`${text}\n`);
    await staged.sync();
  } finally {
    await staged.close();
  }
  await rename(`${path}.new`, path);
}

/** The store that the command line and `serve` use: a file in the project's folder that only its owner can read. */
export function fileTokenStore(projectFolder: string): TokenStore {
  const folder = resolve(projectFolder, STORE_FOLDER);
  const path = join(folder, "tokens.json");

  const locked = <Result>(name: string, work: () => Promise<Result>, signal?: AbortSignal) =>
    withFileLock(join(folder, `${name}.lock`), work, signal);

  const keyPath = join(folder, "sign-in.key");
  const readKey = async () => (await readIfThere(keyPath))?.trim() || undefined;
  const createKey = () =>
    locked("tokens", async () => {
      await writeFile(join(folder, ".gitignore"), "*\n");
      if (!(await readKey())) await writePrivately(keyPath, randomBytes(32).toString("hex"));
      return readKey();
    });
  const ownKey = async (mayCreate: boolean) => (await readKey()) ?? (mayCreate ? createKey() : undefined);

  const store: TokenStore = {
    get: async (key) => getOwn(await readEntries(path), key)?.value,
    set: (key, value, expiresAt) =>
      locked("tokens", async () => {
        const { [key]: _, ...others } = await readEntries(path);
        await writeFile(join(folder, ".gitignore"), "*\n");
        const entries = value === undefined ? others : { ...others, [key]: { value, expiresAt } };
        await writePrivately(path, JSON.stringify({ version: 1, entries }, null, 2));
      }),
    lock: locked,
  };
  return Object.assign(store, { [OWN_KEY]: ownKey });
}
