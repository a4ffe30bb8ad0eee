// What a generated module imports by name, so that a bundler can leave the rest out. These names never change.

import type { Parts } from "../context/host.js";
import { openContextGate } from "../dispatch/context-gate.js";
import { INTERPRETER, LOWERED_FALLBACK } from "../jsonata/interpreter.js";
import { COMMAND } from "../kinds/command/kind.js";
import { EXPRESSION } from "../kinds/expression/kind.js";
import { FILE } from "../kinds/file/kind.js";
import { SIGV4 } from "../kinds/http/auth/sigv4-part.js";
import { CHANNEL } from "../kinds/http/channel-part.js";
import { CONNECTION } from "../kinds/http/connection/part.js";
import { DOWNLOAD, STREAM } from "../kinds/http/flowing/parts.js";
import { HTTP } from "../kinds/http/kind.js";
import { MCP } from "../kinds/mcp/kind.js";
import { SQL } from "../kinds/sql/kind.js";
import { STEPS } from "../kinds/steps/kind.js";
import { CSV_READER } from "../readers/csv/reader.js";
import { DETECTED_HTML_READER, HTML_READER } from "../readers/html/reader.js";
import { NDJSON_READER, SSE_READER } from "../readers/lines/readers.js";
import { XML_READER } from "../readers/xml/reader.js";
import { YAML_READER } from "../readers/yaml/reader.js";
import { presentResult } from "../result/presentation.js";
import { KEY_FILES } from "../tls/key-files.js";
import { JWT, SESSION, SIGN_IN } from "./token-sources.js";

/** Its shape is private, which also keeps the runtime's inner types out of a user's type check. */
export type Part = object;

export const httpKind: Part = { http: HTTP } satisfies Parts;
export const connectionSettings: Part = { connection: CONNECTION } satisfies Parts;
export const keyFiles: Part = { keyFiles: KEY_FILES } satisfies Parts;
export const sigv4Signer: Part = { sigv4: SIGV4 } satisfies Parts;
export const expressionKind: Part = { expression: EXPRESSION } satisfies Parts;
export const stepsKind: Part = { steps: STEPS } satisfies Parts;
export const commandKind: Part = { command: COMMAND } satisfies Parts;
export const sqlKind: Part = { sql: SQL } satisfies Parts;
export const mcpKind: Part = { mcp: MCP } satisfies Parts;
export const httpChannel: Part = { channel: CHANNEL } satisfies Parts;
export const fileKind: Part = { file: FILE } satisfies Parts;
export const sessionAuth: Part = { session: SESSION } satisfies Parts;
export const userSignIn: Part = { signIn: SIGN_IN } satisfies Parts;
export const jwtAuth: Part = { jwt: JWT } satisfies Parts;
export const jsonataInterpreter: Part = { jsonata: INTERPRETER } satisfies Parts;
export const jsonataFallback: Part = { jsonata: LOWERED_FALLBACK } satisfies Parts;
export const xmlReader: Part = { xml: XML_READER } satisfies Parts;
export const tablesAndTails: Part = { presentation: presentResult } satisfies Parts;
export const csvReader: Part = { csv: CSV_READER } satisfies Parts;
export const yamlReader: Part = { yaml: YAML_READER } satisfies Parts;
export const htmlReader: Part = { html: HTML_READER } satisfies Parts;
export const ndjsonReader: Part = { ndjson: NDJSON_READER } satisfies Parts;
export const sseReader: Part = { sse: SSE_READER } satisfies Parts;
export const httpStreams: Part = { stream: STREAM } satisfies Parts;
export const httpDownloads: Part = { download: DOWNLOAD } satisfies Parts;
export const detectedHtmlReader: Part = { html: DETECTED_HTML_READER } satisfies Parts;
export const declaredContext: Part = { context: openContextGate };
