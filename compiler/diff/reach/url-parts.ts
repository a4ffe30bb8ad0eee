import type { EntryPlan, HttpPlan, Template, ValuePlan } from "../../../runtime/plan/project.js";

/** The template in pieces, at each `mark` of its own text. */
function splitAt(template: Template, mark: string): Template[] {
  const pieces: Template[] = [[]];
  for (const part of template)
    for (const [index, piece] of (typeof part === "string" ? part.split(mark) : [part]).entries()) {
      if (index > 0) pieces.push([]);
      if (piece !== "") pieces.at(-1)?.push(piece);
    }
  return pieces;
}

function cutAt(template: Template, mark: string): [before: Template, after: Template] {
  const [first = [], ...rest] = splitAt(template, mark);
  return [first, rest.flatMap((piece, index) => (index > 0 ? [mark, ...piece] : piece))];
}

const decoded = (text: string) => new URLSearchParams(`a=${text}`).get("a") ?? text;

/** As `params` would hold it. */
function queryValue(template: Template): ValuePlan {
  const parts = template.map((part) => (typeof part === "string" ? decoded(part) : { ...part, at: undefined }));
  const [first] = parts;
  if (parts.every((part) => typeof part === "string")) return { const: parts.join("") };
  return parts.length === 1 && typeof first === "object" && "put" in first ? { value: first.put } : { text: parts };
}

/** The URL without its query, and one list of query parameters wherever they were written. */
export function urlParts({ url, params = [] }: HttpPlan): { address: Template; query: EntryPlan[] } {
  const [address, written] = cutAt(url, "?");
  const pairs = splitAt(written, "&").flatMap((pair) => (pair.length > 0 ? [cutAt(pair, "=")] : []));
  // A name that is computed belongs to no one parameter.
  if (pairs.some(([name]) => name.some((part) => typeof part !== "string"))) return { address: url, query: params };
  const asText = (value: ValuePlan) =>
    "const" in value && typeof value.const !== "object" ? { const: String(value.const) } : value;
  return {
    address,
    query: [
      ...pairs.map(([name, value]): EntryPlan => [decoded(name.join("")), queryValue(value)]),
      ...params.map(([name, value]): EntryPlan => [name, asText(value)]),
    ],
  };
}
