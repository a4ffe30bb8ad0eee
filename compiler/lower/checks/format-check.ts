// Any `format` is valid JSON Schema, so a misspelt one would quietly check nothing.
import leven from "leven";
import type { Report } from "../../diagnostics/reporter.js";
import { type Node, scalarOf } from "../../source/nodes.js";

const CHECKED = `date time date-time duration email hostname ipv4 ipv6 uri uri-reference uri-template url uuid regex
  json-pointer`.split(/\s+/);
/** Formats in their own right that are one letter from a checked one. */
const LOOKALIKES = new Set(["iri", "iri-reference", "urn", "guid", "ulid", "cuid", "uid", "mime"]);

const simplified = (name: string) => name.toLowerCase().replace(/[-_ ]/g, "");
const letters = (name: string) => [...name].sort().join("");

/** Stricter than for names, as formats such as `date-range` are made up on purpose. */
function isSlip(written: string, known: string): boolean {
  if (Math.abs(written.length - known.length) > 1) return false;
  return leven(written, known) <= (letters(written) === letters(known) ? 2 : 1);
}

export function checkFormat(node: Node | undefined, report: Report): void {
  const format = scalarOf(node);
  if (!format || CHECKED.includes(format.spelling) || LOOKALIKES.has(format.spelling)) return;
  const written = simplified(format.spelling);
  const nearest =
    CHECKED.find((known) => simplified(known) === written) ??
    CHECKED.find((known) => isSlip(written, simplified(known)));
  if (nearest)
    report(
      "invalid_schema",
      format,
      `Unknown format "${format.spelling}", which would check nothing.`,
      `Did you mean "${nearest}"?`,
    );
}
