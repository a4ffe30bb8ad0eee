// Whether a server's result still has the fields that a tool's YAML counts on.
import { takesType } from "../../runtime/arguments/schema-shape.js";
import { placeAt } from "../link/targets/places.js";
import type { Settings } from "../lower/context/tool-context.js";
import { lowerOutputSchema } from "../lower/values/output.js";
import { entryOf, field, scalarOf } from "../source/nodes.js";
import type { ListedTool } from "../upstream/listed-tool.js";
import { fieldsOf } from "../upstream/result-schema.js";
import type { Mismatch } from "./mcp-arguments.js";

/** `earlier` are the fields that the result had at the import. */
export function resultMismatches(settings: Settings, { result }: ListedTool, earlier: readonly string[]): Mismatch[] {
  const output = field(settings, "output");
  const [theirs, stated, transform] = [
    fieldsOf(result),
    entryOf(output, "schema"),
    scalarOf(field(output, "transform")),
  ];
  const gone = (path: string) => `has no field "${path}" in its result`;
  if (transform) {
    // The schema is then of what the transform gives, so only the record tells what the server has lost.
    const words = new Set(
      transform.spelling.match(/`[^`]*`|[\p{L}\p{N}_]+/gu)?.map((word) => word.replaceAll("`", "")),
    );
    const isRead = (path: string) => path.split(/(?:\[\])*\./).every((name) => words.has(name));
    const lost = earlier.filter((path) => !theirs.has(path) && isRead(path));
    return lost
      .filter((path) => !lost.some((outer) => path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`)))
      .map((path) => ({ place: transform, clause: gone(path), hint: "The transform reads it." }));
  }
  if (!stated) return [];
  const described = new Set([...theirs.values()].map(({ parent }) => parent));
  return [...fieldsOf(lowerOutputSchema([output], () => {}))].flatMap(([path, ours]) => {
    const found = theirs.get(path);
    const at = (clause: string) => ({ place: placeAt(stated.value, ours.trail, stated.key), clause });
    if (!found) {
      const isOutermost = ours.parent === "" || theirs.has(ours.parent);
      return isOutermost && (described.has(ours.parent) || earlier.includes(path)) ? at(gone(path)) : [];
    }
    if (found.types.some((type) => !takesType(ours.types, type)))
      return at(`gives type ${found.types.join(" or ")} for "${path}" in its result`);
    return ours.required && !found.required ? at(`may leave "${path}" out of its result`) : [];
  });
}
