// What an import wrote, kept beside its files, so that the next can tell the user's edits from the document's changes.
import { compact, isRecord } from "../../runtime/core/json/value.js";
import { TOOL_NAME } from "../../runtime/core/names.js";
import { decodeFile } from "../source/decode.js";
import { ImportError } from "./errors.js";
import { digest } from "./names.js";
import { withEscapes } from "./print-yaml.js";
import { asList, asRecord, asText } from "./values.js";

export const RECORD_FILE = ".import.json";
/** The record to be. It is written before the files and removed after them, so it outlasts an import that is killed. */
export const PENDING_FILE = ".import.pending.json";

/** What an MCP server said of a tool, so that `check --live` can tell its changes from the user's. Empty if not imported. */
export interface Listed {
  /** A digest of each description. */
  texts?: string[];
  /** A digest of the schemas, without their descriptions. */
  schemas?: string;
  hints?: string;
  arguments?: string[];
  /** The paths in its result. */
  fields?: string[];
  /** A digest of each demand on its arguments that parameters cannot say. */
  rules?: string[];
  taskOnly?: true;
}

export interface ImportRecord {
  /** The scheme that --auth chose. */
  auth?: string | undefined;
  /** Tool names by operation key. */
  operations: Map<string, string>;
  /** Fingerprints, by file name and by toolset name. */
  files: Map<string, string>;
  toolsets: Map<string, string>;
  /** The tools that could be paged and are not. It is kept here so that --restore writes them as they were. */
  unpaged: string[];
  /** By the server's name for the tool. */
  listed: Map<string, Listed>;
}

/** Neither an editor's encoding and line breaks nor the place of the schemas is an edit. */
export function fingerprint(content: string | Uint8Array): string {
  return digest(
    decodeFile(content)
      .text.replace(/^# yaml-language-server:.*\n/, "")
      .trimEnd(),
    16,
  );
}

function listedFrom(stated: unknown): Listed {
  const { texts, schemas, hints, arguments: names, fields, rules, taskOnly } = asRecord(stated);
  const list = (value: unknown) => (Array.isArray(value) ? value.map(asText) : undefined);
  const text = (value: unknown) => asText(value) || undefined;
  return compact({
    texts: list(texts),
    schemas: text(schemas),
    hints: text(hints),
    arguments: list(names),
    fields: list(fields),
    rules: list(rules),
    taskOnly: taskOnly === true || undefined,
  });
}

export function readRecord(content: Uint8Array | undefined, path: string): ImportRecord {
  let stated: unknown;
  try {
    stated = content ? JSON.parse(decodeFile(content).text) : {};
  } catch {
    // Reported below.
  }
  const section = (name: string) =>
    new Map(Object.entries(asRecord(asRecord(stated)[name])).map(([key, value]) => [key, asText(value)]));
  const operations = section("operations");
  if (!isRecord(stated) || ![...operations.values()].every((name) => TOOL_NAME.test(name)))
    throw new ImportError(
      `${path} is damaged. Restore it, or delete it: files that differ from the document then count as edited.`,
    );
  return {
    auth: asText(stated.auth) || undefined,
    operations,
    files: section("files"),
    toolsets: section("toolsets"),
    unpaged: asList(stated.unpaged).map(asText),
    listed: new Map(Object.entries(asRecord(stated.listed)).map(([name, entry]) => [name, listedFrom(entry)])),
  };
}

export function printRecord({ auth, operations, files, toolsets, unpaged, listed }: ImportRecord): string {
  const sorted = (map: Map<string, unknown>) => Object.fromEntries([...map].sort(([a], [b]) => (a < b ? -1 : 1)));
  const sections = {
    auth,
    operations: sorted(operations),
    files: sorted(files),
    toolsets: sorted(toolsets),
    unpaged: unpaged.length > 0 ? [...unpaged].sort() : undefined,
    listed: listed.size > 0 ? sorted(listed) : undefined,
  };
  return `${withEscapes(JSON.stringify(sections, null, 2))}\n`;
}

/** Takes into the record those changes of an interrupted import that are `present`, by their fingerprints. */
export function withArrived(
  record: ImportRecord,
  pending: ImportRecord,
  present: Pick<ImportRecord, "files" | "toolsets">,
): ImportRecord {
  const arrived = (section: "files" | "toolsets") =>
    new Map([...pending[section]].filter(([name, print]) => present[section].get(name) === print));
  const files = arrived("files");
  const operations = [...pending.operations].filter(([, tool]) => files.has(`${tool}.yaml`));
  return {
    auth: pending.auth,
    unpaged: pending.unpaged,
    listed: new Map([
      ...record.listed,
      ...[...pending.listed].filter(([key]) => files.has(`${pending.operations.get(key)}.yaml`)),
    ]),
    operations: new Map([...record.operations, ...operations]),
    files: new Map([...record.files, ...files]),
    toolsets: new Map([...record.toolsets, ...arrived("toolsets")]),
  };
}

export type Outcome = "created" | "updated" | "unchanged" | "edited" | "conflict" | "deleted";

/** Compares fingerprints: of what the document gives now, what the last import wrote, and what is there. */
export function outcomeOf(wanted: string, written: string | undefined, present: string | undefined): Outcome {
  if (present === undefined) return written === undefined ? "created" : "deleted";
  if (present === wanted) return "unchanged";
  return present === written ? "updated" : wanted === written ? "edited" : "conflict";
}
