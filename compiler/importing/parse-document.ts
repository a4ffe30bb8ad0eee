import { isScalar, isSeq, LineCounter, parseAllDocuments, visit, type YAMLMap } from "yaml";
import { messageOf } from "../../runtime/core/failure.js";
import { parseKeepingDigits } from "../../runtime/core/json/exact-numbers.js";
import { type Fields, isRecord } from "../../runtime/core/json/value.js";
import { MEGABYTE } from "../../runtime/core/limits.js";
import { describeBytes } from "../../runtime/core/quantities.js";
import { decodeFile } from "../source/decode.js";
import { ImportError } from "./errors.js";
import { asText } from "./values.js";

export const MAX_DOCUMENT_BYTES = 64 * MEGABYTE;

export function tooLarge(label: string): ImportError {
  return new ImportError(
    `${label} is larger than the limit of ${describeBytes(MAX_DOCUMENT_BYTES)}. Split it, and import each part.`,
  );
}

/** A string's `default: 1.0` or `enum: [007]` is sent as it is spelled. */
function keepSpellings(_: unknown, schema: YAMLMap): void {
  if (schema.get("type") !== "string") return;
  for (const key of ["default", "const", "enum"]) {
    const node: unknown = schema.get(key, true);
    for (const value of isSeq(node) ? node.items : [node])
      if (isScalar(value) && typeof value.value === "number") value.value = value.source;
  }
}

function parseYaml(text: string, label: string): unknown {
  const lineCounter = new LineCounter();
  const documents = parseAllDocuments(text, {
    lineCounter,
    schema: "core",
    merge: true,
    // Checking keys takes quadratic time, and published documents do repeat them.
    uniqueKeys: false,
    resolveKnownTags: false,
    prettyErrors: false,
    logLevel: "silent",
  });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error?.code === "RESOURCE_EXHAUSTION") throw new ImportError(`${label} is nested too deeply to be read.`);
  if (error) {
    const { line, col } = lineCounter.linePos(error.pos[0]);
    throw new ImportError(
      `${label} is not an OpenAPI document: it is neither JSON nor YAML. At line ${line}, column ${col}: ${error.message.slice(0, 120)}.`,
    );
  }
  for (const document of documents) visit(document, { Map: keepSpellings });
  // An alias shares its value instead of copying it, and every walk over a document is bounded.
  const values = documents.map((document) => document.toJS({ maxAliasCount: -1 })).filter((value) => value !== null);
  if (values.length > 1) throw new ImportError(`${label} holds ${values.length} YAML documents. Import one at a time.`);
  return values[0];
}

/** A file that was copied from a page or a chat may still have its code fence. Line numbers stay as they are. */
export const withoutFence = (text: string) => text.replace(/^(\s*)```\w*(\n.*\n)```\s*$/s, "$1$2");

/** JSON or YAML, however an editor saved it. `label` names it in messages. */
export function parseDocument(bytes: Uint8Array, label: string): unknown {
  if (bytes.length > MAX_DOCUMENT_BYTES) throw tooLarge(label);
  const text = withoutFence(decodeFile(bytes).text);
  if (text.trim() === "") throw new ImportError(`${label} is empty.`);
  if (/^\s*<(?:!doctype|html|\?xml)/i.test(text))
    throw new ImportError(`${label} is a web page or XML, not an OpenAPI document. Give the JSON or YAML file itself.`);
  try {
    return parseKeepingDigits(text);
  } catch {
    // YAML also reads JSON with trailing commas, and says where a mistake is.
  }
  try {
    return parseYaml(/^\s*(?:\{|\/\/)/.test(text) ? text.replace(/^[ \t]*\/\/.*$/gm, "") : text, label);
  } catch (thrown) {
    throw thrown instanceof ImportError ? thrown : new ImportError(`${label} cannot be read: ${messageOf(thrown)}.`);
  }
}

/** The document's root, once it is known to be of a version that can be read. */
export function checkVersion(root: unknown, label: string): Fields {
  const stated = isRecord(root) ? asText(root.openapi ?? root.swagger ?? root.swaggerVersion).trim() : "";
  if (!isRecord(root) || stated === "")
    throw new ImportError(
      `${label} is not an OpenAPI document: it has no "openapi" or "swagger" version at its top. Nor is it a Postman collection.`,
    );
  if (!(root.openapi === undefined ? /^2(?:\.0)*$/ : /^3(?:\.[0-2](?:\.\d+)?(?:-\w+)?)?$/).test(stated))
    throw new ImportError(
      `${label} has version ${stated.slice(0, 20)}. Swagger 2.0 and OpenAPI 3.0, 3.1 and 3.2 can be imported.`,
    );
  return root;
}
