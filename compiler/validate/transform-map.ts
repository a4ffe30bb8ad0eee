// A transform that was written as YAML, which is how its result looks.
import { entriesOf, type Node } from "../source/nodes.js";

const LONGEST_SHOWN = 400;

function asJsonata(node: Node): string {
  if (node.kind === "list") return `[${node.items.map(asJsonata).join(", ")}]`;
  if (node.kind === "scalar") return node.spelling.trim().replace(/^\{\{\s*([\w.]+)\s*\}\}$/, "$1") || "null";
  const pairs = entriesOf(node).map(({ key, value }) => {
    // In `{ id, name }`, each key stands for its own field.
    const isShort = value.kind === "scalar" && value.value === null && value.spelling !== "null";
    return `${JSON.stringify(key.spelling)}: ${isShort ? key.spelling : asJsonata(value)}`;
  });
  return `{ ${pairs.join(", ")} }`;
}

export function transformHint(node: Node): string {
  const text = asJsonata(node);
  const example = text.length > LONGEST_SHOWN || text.includes("\n") ? '{ "id": id }' : text;
  return `A transform is one JSONata text, in quotes: transform: '${example.replaceAll("'", "''")}'`;
}
