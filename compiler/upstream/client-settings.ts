// Reads the servers in an MCP client's settings. No message quotes the file, which holds credentials.
import { posix } from "node:path";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { type Fields, getOwn, isRecord } from "../../runtime/core/json/value.js";
import { ImportError, Unsupported } from "../importing/errors.js";
import { snakeCase } from "../importing/names.js";
import { withoutFence } from "../importing/parse-document.js";
import { asFlag, asRecord, asText } from "../importing/values.js";
import { refuseMarks, variableMark } from "../samples/marks.js";
import { decodeFile } from "../source/decode.js";
import type { Server } from "./service.js";

export interface Folders {
  project: string;
  /** What `${workspaceFolder}` stands for, as a path from the project. */
  workspace: string;
}

const URL_KEYS = ["url", "serverUrl", "httpUrl"];
/** These are read, or say nothing about how the server is used. */
const SHARED_KEYS = [
  "type",
  "transport",
  "transportType",
  "disabled",
  "enabled",
  "name",
  "description",
  "gallery",
  "version",
];

function parseSettings(bytes: Uint8Array, label: string): unknown {
  const text = withoutFence(decodeFile(bytes).text);
  if (text.trim() === "") throw new ImportError(`${label} is empty.`);
  refuseMarks(text, label);
  const errors: ParseError[] = [];
  const settings: unknown = parse(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (!error) return settings;
  const lines = text.slice(0, error.offset).split("\n");
  const cause = snakeCase(printParseErrorCode(error.error)).replaceAll("_", " ");
  throw new ImportError(
    `${label} is not JSON. At line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${cause}.`,
  );
}

const isServer = (entry: unknown) => isRecord(entry) && ["command", ...URL_KEYS].some((key) => key in entry);

/** The entries by name, as they were written. */
export function serversIn(bytes: Uint8Array, label: string, { project }: Folders): Map<string, unknown> {
  const root = asRecord(parseSettings(bytes, label));
  const ofProject = asRecord(getOwn(asRecord(root.projects), project));
  const sections = [
    root.mcpServers,
    root.servers,
    asRecord(root.mcp).servers,
    root["mcp.servers"],
    ofProject.mcpServers,
  ];
  const entries = sections.flatMap((section) => Object.entries(asRecord(section)));
  // A plugin's file, or a snippet, is the servers alone.
  const found = entries.length === 0 && Object.values(root).every(isServer) ? Object.entries(root) : entries;
  if (found.length === 0) throw new ImportError(`${label} has no servers under "mcpServers" or "servers".`);
  return new Map(found);
}

/** Each client has its own way to read a variable. Those of VS Code's prompts become variables too. */
function withReferences(
  value: unknown,
  key: string,
  prefix: string,
  { workspace }: Folders,
  inputs: Map<string, string>,
): string {
  if (typeof value === "object" || value === undefined) throw new Unsupported(`a value of its "${key}" is not text`);
  const known: Fields = {
    workspaceFolder: workspace,
    workspaceRoot: workspace,
    userHome: variableMark("HOME"),
    pathSeparator: posix.sep,
    "/": posix.sep,
  };
  return String(value).replace(/\$\{([^{}]*)\}/g, (whole, reference: string) => {
    const [, variable] = /^(?:env:)?([A-Za-z_]\w*(?::-.*)?)$/s.exec(reference) ?? [];
    const [, input] = /^input:(.+)$/s.exec(reference) ?? [];
    const [, editors] =
      /^(command|config|workspaceFolder\w*|file\w*|relativeFile\w*|cwd|execPath)(?::|$)/.exec(reference) ?? [];
    if (Object.hasOwn(known, reference)) return known[reference] as string;
    if (editors) throw new Unsupported(`its "${key}" reads \${${editors}}, which only the client knows`);
    if (variable) return variableMark(variable);
    if (!input) return whole;
    const name = snakeCase(input) || "input";
    const own = (name.startsWith(`${prefix}_`) ? name : `${prefix}_${name}`).toUpperCase();
    inputs.set(own, input);
    return variableMark(own);
  });
}

/** `leftOut` are the keys that have no place in a service. */
export function serverFrom(entry: unknown, prefix: string, folders: Folders): { server: Server; leftOut: string[] } {
  if (!isRecord(entry) || !isServer(entry)) throw new Unsupported('it has neither "command" nor "url"');
  const type = asText(entry.type ?? entry.transport ?? entry.transportType).toLowerCase();
  const inputs = new Map<string, string>();
  const text = (value: unknown, key: string) => withReferences(value, key, prefix, folders, inputs);
  const pairs = (key: string): [string, string][] => {
    if (!isRecord(entry[key] ?? {})) throw new Unsupported(`its "${key}" is not an object`);
    const given = Object.entries(asRecord(entry[key])).filter(([, value]) => value !== null);
    return given.map(([name, value]) => [name, text(value, key)]);
  };
  const others = (read: string[]) =>
    Object.entries(entry)
      .filter(([key]) => !read.includes(key) && !SHARED_KEYS.includes(key))
      .filter(([, value]) => typeof value !== "object" || Object.keys(value ?? {}).length > 0)
      .map(([key]) => key);
  const urlKey = URL_KEYS.find((key) => entry[key]);
  if (urlKey && (!entry.command || type.includes("http"))) {
    if (!/^(?:|.*http|remote)$/.test(type))
      throw new Unsupported(
        "its transport is neither stdio nor Streamable HTTP. Many servers offer the second at /mcp",
      );
    return {
      server: { url: text(entry[urlKey], urlKey), headers: pairs("headers"), inputs },
      leftOut: others([urlKey, "headers"]),
    };
  }
  if (!entry.command) throw new Unsupported('its "command" is empty');
  if (/^\s|\s$/.test(asText(entry.command)))
    throw new Unsupported('its "command" starts or ends with a space. Remove that');
  if (!Array.isArray(entry.args ?? [])) throw new Unsupported('its "args" are not a list');
  const argv = [text(entry.command, "command"), ...((entry.args ?? []) as unknown[]).map((word) => text(word, "args"))];
  const cwd = entry.cwd ? text(entry.cwd, "cwd") : undefined;
  return { server: { argv, env: pairs("env"), cwd, inputs }, leftOut: others(["command", "args", "env", "cwd"]) };
}

export const isSwitchedOff = (entry: unknown) =>
  asFlag(asRecord(entry).disabled) === true || asFlag(asRecord(entry).enabled) === false;
