import { TOOL_NAME } from "../../../runtime/core/names.js";
import { describeAddress } from "../../importing/address.js";
import type { DefinitionOptions, Definitions } from "../../importing/definitions.js";
import { ImportError } from "../../importing/errors.js";
import type { Filters } from "../../importing/filter.js";
import { earlierFileOf, updateProject } from "../../importing/project-update.js";
import { definitionsOf } from "../../openapi/definitions.js";
import { loadDocument, readTree } from "../../openapi/document.js";
import { defaultServiceName } from "../../openapi/service.js";
import { readCollection } from "../../postman/collection.js";
import { collectionDefinitions, collectionName } from "../../postman/definitions.js";
import { projectEnvironment } from "../env-file.js";
import { FOLDER_NAME, readProject, writeImport } from "../importing/files.js";
import { addressOf, withReader } from "../importing/read-document.js";
import { importSummary } from "../importing/summary.js";
import { credentialWarnings, toolWarnings } from "../importing/warnings.js";
import type { EnvOptions } from "../options.js";
import { print, UserError, warn } from "../terminal.js";
import type { McpOptions } from "./import-mcp.js";

interface ImportOptions extends EnvOptions, Filters, McpOptions {
  curl?: string;
  name?: string;
  auth?: string;
  dryRun?: boolean;
  remoteRefs?: boolean;
  skipBroken?: boolean;
  restore?: boolean;
  repage?: boolean;
}

type Source = "a document" | "--curl" | "--mcp" | "--mcp-config";

/** The flags that only some sources take. */
const TAKEN_BY: [flags: (keyof ImportOptions)[], sources: Source[]][] = [
  [["tag", "method", "path", "auth", "remoteRefs", "skipBroken", "repage"], ["a document"]],
  [
    ["operation", "restore"],
    ["a document", "--mcp", "--mcp-config"],
  ],
  [["env", "header"], ["--mcp"]],
  [["context"], ["--mcp", "--mcp-config"]],
  [["server"], ["--mcp-config"]],
];

function refuseStrayFlags(options: ImportOptions, source: Source): void {
  for (const [flags, sources] of TAKEN_BY) {
    const stray = sources.includes(source) ? undefined : flags.find((flag) => options[flag] !== undefined);
    if (stray)
      throw new UserError(
        `--${stray.replace(/[A-Z]/, "-$&").toLowerCase()} is for ${sources[0]}, not for ${source}.`,
        2,
      );
  }
}

/** Replaces the last line of a terminal. */
function showProgress(text: string): void {
  if (process.stderr.isTTY && process.env.TERM !== "dumb") process.stderr.write(`\r\x1b[K${text}`);
}

/** An OpenAPI document or a Postman collection. */
interface Api {
  name(): string;
  definitions(options: DefinitionOptions): Definitions;
  dangling: ReadonlySet<string>;
}

function readApi(address: URL, { remoteRefs }: ImportOptions): Promise<Api> {
  return withReader(async (read) => {
    const tree = await readTree(address, { read });
    const collection = readCollection(tree, describeAddress(address));
    if (collection)
      return {
        name: () => collectionName(collection),
        definitions: (options) => collectionDefinitions(collection, options),
        dangling: new Set(),
      };
    const document = await loadDocument(address, { read, allowRemote: remoteRefs }, tree);
    return {
      name: () => defaultServiceName(document),
      definitions: (options) => definitionsOf(document, options),
      dangling: document.references.dangling,
    };
  });
}

async function run(options: ImportOptions, source: string): Promise<void> {
  const { directory, dryRun } = options;
  const env = projectEnvironment(options);
  showProgress("Reading the document");
  const api = await readApi(addressOf(source, directory), options);
  const name = options.name ?? api.name();
  const folder = `definitions/${name}`;
  const project = readProject(directory, folder);
  project.record.auth = options.auth ?? project.record.auth;
  const definitions = api.definitions({
    ...options,
    name,
    auth: project.record.auth,
    earlier: project.record.operations,
    earlierFileOf: (tool) => earlierFileOf(project, folder, tool),
    onProgress: (done, total) => showProgress(`Converting operation ${done + 1} of ${total}`),
  });
  const isNamedByUser = options.name !== undefined;
  const update = updateProject(project, definitions, { name, isNamedByUser, restore: options.restore });
  const summary = importSummary(update, definitions, { directory, folder, env, dryRun });
  if (!dryRun) writeImport(update, project, directory, folder);
  showProgress("");
  for (const warning of [
    ...toolWarnings(update, api.dangling),
    ...credentialWarnings(project, definitions, { folder, env, isNamedByUser }),
  ])
    warn(warning);
  print(summary);
}

function checkName({ name }: ImportOptions): void {
  if (name !== undefined && !FOLDER_NAME.test(name))
    throw new UserError('--name takes at most 32 letters, digits, underscores and hyphens, and not "all".', 2);
}

async function runCurl(options: ImportOptions, command: string, source: string | undefined): Promise<void> {
  if (source !== undefined)
    throw new UserError("--curl takes no file. Put the whole command in quotes, or give - and paste it.", 2);
  refuseStrayFlags(options, "--curl");
  if (options.name === undefined || !TOOL_NAME.test(options.name))
    throw new UserError(
      "--curl needs the tool's --name: a letter, then letters, digits or underscores, 64 at most.",
      2,
    );
  await (await import("./import-curl.js")).importCommand(options, command, options.name);
}

async function runMcp(options: ImportOptions, words: string[]): Promise<number> {
  refuseStrayFlags(options, options.mcp !== undefined ? "--mcp" : "--mcp-config");
  checkName(options);
  return (await import("./import-mcp.js")).importServers(options, words);
}

export async function importDocument(
  options: ImportOptions,
  source: string | undefined,
  more: string[],
): Promise<number> {
  try {
    if (options.mcp !== undefined || options.mcpConfig !== undefined)
      return await runMcp(options, source === undefined ? [] : [source, ...more]);
    if (options.curl !== undefined) await runCurl(options, options.curl, source);
    else if (source === undefined)
      throw new UserError(
        "Name a file or an address to import, or give --curl COMMAND --name NAME, --mcp or --mcp-config.",
        2,
      );
    else if (more.length > 0)
      throw new UserError("Import one document at a time. For a server's command, add --mcp.", 2);
    else {
      refuseStrayFlags(options, "a document");
      checkName(options);
      await run(options, source);
    }
    return 0;
  } catch (thrown) {
    showProgress("");
    throw thrown instanceof ImportError ? new UserError(thrown.message) : thrown;
  }
}
