import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { TOOL_NAME } from "../../../runtime/core/names.js";
import { describeAddress } from "../../importing/address.js";
import type { DefinitionOptions, Definitions } from "../../importing/definitions.js";
import { ImportError } from "../../importing/errors.js";
import type { Filters } from "../../importing/filter.js";
import {
  afterInterruption,
  earlierFileOf,
  isWritten,
  type Project,
  type ProjectUpdate,
  updateProject,
} from "../../importing/project-update.js";
import { PENDING_FILE, printRecord, RECORD_FILE, readRecord } from "../../importing/record.js";
import { definitionsOf } from "../../openapi/definitions.js";
import { loadDocument, readTree } from "../../openapi/document.js";
import { defaultServiceName } from "../../openapi/service.js";
import { readCollection } from "../../postman/collection.js";
import { collectionDefinitions, collectionName } from "../../postman/definitions.js";
import { TOOLSET_FILES } from "../../project/analyze.js";
import { encodeLike } from "../../source/encode.js";
import type { FileKind } from "../../validate/meta-schemas.js";
import { schemaComment } from "../editor-schemas.js";
import { projectEnvironment } from "../env-file.js";
import { importSummary } from "../import-summary.js";
import { credentialWarnings, toolWarnings } from "../import-warnings.js";
import type { EnvOptions } from "../options.js";
import { readProjectFiles } from "../project-files.js";
import { addressOf, withReader } from "../read-document.js";
import { print, UserError, warn } from "../terminal.js";
import { holds, removeLeftovers, writeAtomically } from "../write-files.js";

interface ImportOptions extends EnvOptions, Filters {
  curl?: string;
  name?: string;
  auth?: string;
  dryRun?: boolean;
  remoteRefs?: boolean;
  skipBroken?: boolean;
  restore?: boolean;
  repage?: boolean;
}

const DOCUMENT_FLAGS = [
  "tag",
  "method",
  "path",
  "operation",
  "auth",
  "remoteRefs",
  "skipBroken",
  "restore",
  "repage",
] as const;

/** Replaces the last line of a terminal. */
function showProgress(text: string): void {
  if (process.stderr.isTTY && process.env.TERM !== "dumb") process.stderr.write(`\r\x1b[K${text}`);
}

function readProject(directory: string, folder: string): Project {
  const { sources, problems } = readProjectFiles(directory);
  // A file that cannot be read would pass for a missing one, and be replaced.
  const unreadable = problems.find(({ code }) => code === "unreadable_file");
  if (unreadable) throw new UserError(`${unreadable.file}: ${unreadable.message} Nothing was written.`);
  const [record, pending] = [RECORD_FILE, PENDING_FILE].map((file) => {
    const path = join(directory, folder, file);
    return existsSync(path) ? readFileSync(path) : undefined;
  });
  const project = { sources, record: readRecord(record, `${folder}/${RECORD_FILE}`) };
  return pending ? afterInterruption(project, readRecord(pending, `${folder}/${PENDING_FILE}`), folder) : project;
}

function write({ files, record }: ProjectUpdate, project: Project, directory: string, folder: string): void {
  const comments = new Map<FileKind, string>();
  const contents = files.filter(isWritten).map(({ path, kind, text }): [string, string | Uint8Array] => {
    const original = project.sources[path];
    if (kind === "toolsets" && original) return [join(directory, path), encodeLike(original, text)];
    if (!comments.has(kind)) comments.set(kind, schemaComment(directory, path, kind));
    return [join(directory, path), comments.get(kind) + text];
  });
  const [recordPath, pendingPath] = [join(directory, folder, RECORD_FILE), join(directory, folder, PENDING_FILE)];
  removeLeftovers(join(directory, folder), (name) => /\.(?:yaml|json)$/.test(name));
  removeLeftovers(directory, (name) => TOOLSET_FILES.includes(name));
  // What an interrupted import wrote is put on record first, in case this one is interrupted too.
  if (existsSync(pendingPath)) writeAtomically([[recordPath, printRecord(project.record)]]);
  const text = printRecord(record);
  if (contents.length > 0 || !holds(recordPath, text))
    writeAtomically([[pendingPath, text], ...contents, [recordPath, text]]);
  rmSync(pendingPath, { force: true });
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
  if (!dryRun) write(update, project, directory, folder);
  showProgress("");
  for (const warning of [
    ...toolWarnings(update, api.dangling),
    ...credentialWarnings(project, definitions, { folder, env, isNamedByUser }),
  ])
    warn(warning);
  print(summary);
}

function checkName({ name }: ImportOptions): void {
  if (name !== undefined && !/^(?!all$)[A-Za-z0-9][\w-]{0,31}$/i.test(name))
    throw new UserError('--name takes at most 32 letters, digits, underscores and hyphens, and not "all".', 2);
}

async function runCurl(options: ImportOptions, command: string, source: string | undefined): Promise<void> {
  if (source !== undefined)
    throw new UserError("--curl takes no file. Put the whole command in quotes, or give - and paste it.", 2);
  const stray = DOCUMENT_FLAGS.find((flag) => options[flag] !== undefined);
  if (stray)
    throw new UserError(`--${stray.replace(/[A-Z]/, "-$&").toLowerCase()} is for a document, not for --curl.`, 2);
  if (options.name === undefined || !TOOL_NAME.test(options.name))
    throw new UserError(
      "--curl needs the tool's --name: a letter, then letters, digits or underscores, 64 at most.",
      2,
    );
  await (await import("./import-curl.js")).importCommand(options, command, options.name);
}

export async function importDocument(options: ImportOptions, source: string | undefined): Promise<number> {
  try {
    if (options.curl !== undefined) await runCurl(options, options.curl, source);
    else if (source === undefined)
      throw new UserError("Name a file or an address to import, or give --curl COMMAND --name NAME.", 2);
    else {
      checkName(options);
      await run(options, source);
    }
    return 0;
  } catch (thrown) {
    showProgress("");
    throw thrown instanceof ImportError ? new UserError(thrown.message) : thrown;
  }
}
