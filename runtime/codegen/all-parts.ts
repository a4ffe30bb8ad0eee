import type { Parts } from "../context/host.js";
import { openContextGate } from "../dispatch/context-gate.js";
import { INTERPRETER } from "../jsonata/interpreter.js";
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
import { HTML_READER } from "../readers/html/reader.js";
import { NDJSON_READER, SSE_READER } from "../readers/lines/readers.js";
import { XML_READER } from "../readers/xml/reader.js";
import { YAML_READER } from "../readers/yaml/reader.js";
import { presentResult } from "../result/presentation.js";
import { KEY_FILES } from "../tls/key-files.js";
import { JWT, SESSION, SIGN_IN } from "./token-sources.js";

/** For the command line, and for modules that name no parts. Every registry has the kinds of tools made in code. */
export const ALL_PARTS: Required<Omit<Parts, "handler" | "alias">> = {
  context: openContextGate,
  http: HTTP,
  sigv4: SIGV4,
  connection: CONNECTION,
  keyFiles: KEY_FILES,
  expression: EXPRESSION,
  steps: STEPS,
  command: COMMAND,
  file: FILE,
  sql: SQL,
  mcp: MCP,
  channel: CHANNEL,
  session: SESSION,
  jwt: JWT,
  signIn: SIGN_IN,
  jsonata: INTERPRETER,
  xml: XML_READER,
  presentation: presentResult,
  csv: CSV_READER,
  yaml: YAML_READER,
  html: HTML_READER,
  ndjson: NDJSON_READER,
  sse: SSE_READER,
  stream: STREAM,
  download: DOWNLOAD,
};
