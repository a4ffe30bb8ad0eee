import { basename, dirname, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { suggest } from "../../../runtime/core/names.js";
import { printable } from "../../diagnostics/render.js";
import { describeAddress, isRemote } from "../../importing/address.js";
import { ImportError, Unsupported } from "../../importing/errors.js";
import { digest, prefixOf, snakeCase } from "../../importing/names.js";
import { oneLine, shortened } from "../../importing/prose.js";
import { type Folders, isSwitchedOff, serverFrom, serversIn } from "../../upstream/client-settings.js";
import { FOLDER_NAME } from "../importing/files.js";
import { addressOf, withReader } from "../importing/read-document.js";
import { print, table, tell, UserError, warn } from "../terminal.js";
import { importServer, type ServerOptions } from "../upstream/import-server.js";
import { type ServerFlags, serverOfFlags } from "../upstream/server-flags.js";

export interface McpOptions extends ServerOptions, ServerFlags {
  mcpConfig?: string;
  server?: string[];
  name?: string;
}

const shown = (label: string) => shortened(oneLine(label), 80);

/** Two servers never share a prefix, or one would get the other's credentials. */
function folderNames(labels: string[]): Map<string, string> {
  const taken = new Set<string>();
  const nameOf = (label: string) => {
    const own = FOLDER_NAME.test(label) ? label : snakeCase(label.split("/").at(-1) ?? "").slice(0, 32);
    const name =
      FOLDER_NAME.test(own) && !taken.has(prefixOf(own)) ? own : `${own.slice(0, 25) || "server"}_${digest(label, 6)}`;
    taken.add(prefixOf(name));
    return name;
  };
  return new Map(labels.map((label) => [label, nameOf(label)]));
}

/** The server, or the reason to leave it out. */
function readEntry(entry: unknown, name: string, folders: Folders, options: McpOptions) {
  if (!options.server && isSwitchedOff(entry)) return "it is disabled; --server imports it all the same";
  const found = serverFrom(entry, prefixOf(name), folders);
  const { server } = found;
  const isOurs = "argv" in server && server.argv.includes("serve") && server.argv.includes(folders.project);
  return isOurs ? "it serves this project" : found;
}

/** Its arguments are not shown, since one may be a credential that was not recognised. */
function programOf(read: () => ReturnType<typeof readEntry>): string | undefined {
  try {
    const found = read();
    if (typeof found === "string" || !("argv" in found.server)) return undefined;
    const words = (found.server.argv[0] as string).replace(/\ufdd0(\w+)[^\ufdd2]*\ufdd2/g, "$${$1}").split(/\s+/);
    return words[0]?.includes("=") ? "..." : `${words[0]}${words.length > 1 ? " ..." : ""}`;
  } catch (thrown) {
    // It is reported in its turn.
    if (thrown instanceof Unsupported) return undefined;
    throw thrown;
  }
}

async function importSettings(options: McpOptions, file: string): Promise<number> {
  const address = addressOf(file, options.directory);
  if (isRemote(address))
    throw new UserError("--mcp-config starts the programs that it names, so it takes only a file.", 2);
  const folder = dirname(fileURLToPath(address));
  const workspace = /^\.(?:vscode|cursor)$/.test(basename(folder)) ? dirname(folder) : folder;
  const folders = {
    project: options.directory,
    workspace: relative(options.directory, workspace).replaceAll(sep, "/") || ".",
  };
  const servers = serversIn(await withReader((read) => read(address)), describeAddress(address), folders);
  const labels = [...new Set(options.server ?? servers.keys())];
  const unknown = labels.find((label) => !servers.has(label));
  if (unknown)
    throw new UserError(`There is no server "${unknown}". ${suggest(unknown, servers.keys(), "servers")}`, 2);
  if (labels.length > 1 && (options.name || options.operation))
    throw new UserError(`${options.name ? "--name" : "--operation"} is for one server. Choose it with --server.`, 2);
  const names = folderNames([...servers.keys()]);
  const nameOf = (label: string) => options.name ?? (names.get(label) as string);
  const read = (label: string) => readEntry(servers.get(label), nameOf(label), folders, options);
  const programs = labels.flatMap((label) => {
    const program = programOf(() => read(label));
    return program === undefined ? [] : [[shown(label), oneLine(program)]];
  });
  if (programs.length > 0)
    tell(
      `Starting these programs to ask for their tools${options.dryRun ? ", even in a dry run" : ""}\n${table(programs)}\n`,
    );
  const failed: string[] = [];
  for (const label of labels) {
    try {
      const found = read(label);
      if (typeof found === "string") {
        print(`Left out ${shown(label)}: ${found}.\n`);
        continue;
      }
      await importServer(nameOf(label), found.server, options);
      if (found.leftOut.length > 0)
        warn(`${nameOf(label)}: these settings were not carried over: ${found.leftOut.map(shown).join(", ")}.`);
      print("");
    } catch (thrown) {
      if (!(thrown instanceof ImportError || thrown instanceof Unsupported || thrown instanceof UserError))
        throw thrown;
      tell(
        printable(`Could not import ${shown(label)}: ${thrown.message}${thrown instanceof Unsupported ? "." : ""}\n`),
      );
      failed.push(shown(label));
    }
  }
  if (failed.length > 0)
    throw new UserError(`Not imported: ${failed.join(", ")}. To try one again, add --server NAME.`);
  return 0;
}

export async function importServers(options: McpOptions, words: string[]): Promise<number> {
  if (options.mcpConfig !== undefined) {
    if (words.length > 0) throw new UserError("--mcp-config takes one file.", 2);
    return importSettings(options, options.mcpConfig);
  }
  const server = serverOfFlags(options, words);
  if (options.name === undefined)
    throw new UserError("--mcp needs --name, for the folder and the prefix of the tools. Put it before any --.", 2);
  await importServer(options.name, server, options).catch((thrown) => {
    throw thrown instanceof Unsupported ? new UserError(`The server cannot be imported: ${thrown.message}.`) : thrown;
  });
  return 0;
}
