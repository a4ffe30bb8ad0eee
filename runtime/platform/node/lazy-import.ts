// Node 20 remembers a failed `import()`, and a package.json that it could not open, for the life of the process. So one
// moment without a free file descriptor would break a kind of tool until a restart. The build therefore sends every
// `import()` of the runtime through `importLazily`.
import { messageOf, ToolFailure } from "../../core/failure.js";

/** More than a load needs, as other threads open files meanwhile. */
const SPARE_FILES = 8;
/** A line of a built file that names another module. */
const STATIC_IMPORT = /^((?:import|export|\}) (?:.*from )?)"([^"]+)";$/gm;

const modules = new Map<string, Promise<unknown>>();
const workingUrls = new Map<string, Promise<string>>();
const resolved = new Set<string>();
let copies = 0;

// Importing node:fs would load all of its parts at start-up.
const fs = () => process.getBuiltinModule("node:fs");
const importAt = (url: string) => import(/* webpackIgnore: true */ /* @vite-ignore */ url);
const isOwn = (specifier: string) => specifier.startsWith(".");
const sourceAt = (url: string) => fs().readFileSync(new URL(url), "utf8");
const importsOf = (source: string) => Array.from(source.matchAll(STATIC_IMPORT), (line) => line[2] as string);

/** Work is shared while it runs and kept if it succeeds. */
function untilFailure<Value>(known: Map<string, Promise<Value>>, key: string, start: () => Promise<Value>) {
  let work = known.get(key);
  if (!work) {
    work = start();
    known.set(key, work);
    work.catch(() => known.delete(key));
  }
  return work;
}

/** All built files lie in one folder. Gives nothing for a missing package, or in a user's CommonJS bundle. */
function urlOf(specifier: string): string | undefined {
  try {
    return import.meta.resolve(specifier);
  } catch {
    return undefined;
  }
}

function requireSpareFiles(): void {
  const opened: number[] = [];
  try {
    while (opened.length < SPARE_FILES) opened.push(fs().openSync(process.execPath, "r"));
  } catch (thrown) {
    const { code } = thrown as NodeJS.ErrnoException;
    if (code === "EMFILE" || code === "ENFILE") throw new Error(`too many files are open (${code}); see "ulimit -n"`);
  } finally {
    for (const file of opened) fs().closeSync(file);
  }
}

/** Has Node read each package.json that a load will need, before anything else can take the spare descriptors. */
function resolveAhead(specifier: string): void {
  if (resolved.has(specifier)) return;
  const url = urlOf(specifier);
  // A user's bundler may have put the file in another folder, where the importer itself still finds it.
  if (url?.startsWith("file:") && isOwn(specifier) && fs().existsSync(new URL(url)))
    importsOf(sourceAt(url)).forEach(resolveAhead);
  resolved.add(specifier);
}

/** A module that failed never runs under its own URL, so a copy under another is still its only instance. */
async function copyOf(specifier: string, url: string): Promise<string> {
  if (!isOwn(specifier)) return `${url}?copy=${++copies}`;
  const source = sourceAt(url);
  const urls = new Map<string, string>();
  for (const needed of importsOf(source)) urls.set(needed, await workingUrlOf(needed));
  const linked = source.replace(STATIC_IMPORT, (_, start, needed) => `${start}"${urls.get(needed)}";`);
  return `data:text/javascript;base64,${Buffer.from(`${linked}\n//# sourceURL=${url}?copy=${++copies}`).toString("base64")}`;
}

function workingUrlOf(specifier: string): Promise<string> {
  const loaded = (url: string) => importAt(url).then(() => url);
  return untilFailure(workingUrls, specifier, async () => {
    const url = urlOf(specifier);
    if (!url) throw new Error(`the package ${specifier} is not installed`);
    return loaded(url).catch(async () => loaded(await copyOf(specifier, url)));
  });
}

/**
 * Gives what `importer` gives. If that fails, the call fails as `unavailable` and a later one tries again.
 * The specifier is read from the importer, since only the bundler knows what it has named the file.
 */
export function importLazily<Module>(
  importer: () => Promise<Module>,
  specifier = /\bimport\("([^"]+)"\)/.exec(String(importer))?.[1],
): Promise<Module> {
  // A user's bundler has taken the module in, so no file is read.
  if (specifier === undefined) return importer();
  return untilFailure(modules, specifier, async () => {
    try {
      requireSpareFiles();
      resolveAhead(specifier);
      return await importer().catch(async () => importAt(await workingUrlOf(specifier)));
    } catch (thrown) {
      const message = `A part of hermes-compile could not be loaded: ${messageOf(thrown)}.`;
      throw new ToolFailure("unavailable", message, { retryable: true });
    }
  }) as Promise<Module>;
}
