// CSV and YAML can hide a secret from a search of their text: its name is in another row, or it is folded or escaped.
// The marker can also change what they mean. So their values are redacted, and the text is held against those.
import { stringify } from "yaml";
import { type Fields, sameJson } from "../../runtime/core/json/value.js";
import { textOf } from "../../runtime/core/text.js";
import type { ToolPlan } from "../../runtime/plan/project.js";
import { isUnlabelledLegacy } from "../../runtime/readers/csv/reader.js";
import { readCsv } from "../../runtime/readers/csv/table.js";
import { decodeText, mimeTypeOf } from "../../runtime/readers/decode.js";
import { readYaml } from "../../runtime/readers/yaml/convert.js";
import type { CredentialFields } from "./credential-fields.js";

function writeCsv(value: unknown): string {
  const rows = value as Fields[];
  const line = (cells: unknown[]) => `${cells.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join(",")}\n`;
  return [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].map(line).join("");
}

const FORMATS = {
  csv: { type: /csv$|tab-separated-values$/, read: readCsv, write: writeCsv },
  yaml: { type: /yaml$/, read: readYaml, write: (value: unknown) => stringify(value, { lineWidth: 0 }) },
};
type Format = (typeof FORMATS)[keyof typeof FORMATS];

/** Undefined if it is not in that format. */
function readAs({ read }: Format, body: string | Uint8Array, contentType: string): unknown {
  try {
    if (typeof body === "string") return read(body);
    const text = decodeText(body, contentType);
    return read(isUnlabelledLegacy(body, text) ? textOf(body, "windows-1252") : text);
  } catch {
    return undefined;
  }
}

/** A body, with its value in each format that it may be read by. */
export class DataBody {
  constructor(
    readonly body: string | Buffer,
    readonly contentType: string,
    readonly readings: { format: Format; value: unknown; hidden: unknown }[],
  ) {}

  /** The body as it came, but for the markers, if that reads right. Otherwise it is written anew. */
  settle(scrub: (value: unknown) => unknown): unknown {
    const body = scrub(this.body) as string | Buffer;
    for (const { format, value, hidden } of this.readings) {
      const wanted = scrub(hidden);
      if (!sameJson(wanted, value) && !sameJson(wanted, readAs(format, body, this.contentType)))
        return format.write(wanted);
    }
    return body;
  }
}

/** Takes credentials out of bodies that are no JSON. */
export class TextBodies {
  readonly #stated: Set<string | undefined>;

  constructor(
    tools: readonly ToolPlan[],
    readonly credentials: CredentialFields,
  ) {
    this.#stated = new Set(tools.flatMap(({ executions }) => executions.map(({ output }) => output?.format)));
  }

  /** `text` is the body as a test would have it, or for `isBinary` a character for each byte. */
  hide(text: string, bytes: Uint8Array, contentType: string, path: string, isBinary = false): unknown {
    const { credentials } = this;
    // A line of NDJSON or an event is JSON by itself.
    const byLines = text.replace(
      /^(data: ?)?([[{].*[\]}])$/gm,
      (_, lead = "", json) => lead + credentials.inBody(json, path),
    );
    const searched = credentials.inBody(byLines, path) as string;
    const body = isBinary ? Buffer.from(searched, "latin1") : searched;
    const labelled = Object.values(FORMATS).filter(({ type }) => type.test(mimeTypeOf(contentType)));
    const stated = Object.entries(FORMATS).flatMap(([name, format]) => (this.#stated.has(name) ? format : []));
    const readings = [...new Set([...labelled, ...stated])].flatMap((format) => {
      const value = readAs(format, bytes, contentType);
      // Nearly any text is a scalar of YAML.
      const isRead = typeof value === "object" || (value !== undefined && labelled.includes(format));
      return isRead ? { format, value, hidden: credentials.inBody(value, path) } : [];
    });
    return readings.length > 0 ? new DataBody(body, contentType, readings) : body;
  }
}
