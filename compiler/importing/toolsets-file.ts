// Changes an import's own entries in toolsets.yaml. All other text stays as it is.
import { isMap, isNode, isScalar, type Node, type Pair, parseDocument, visit } from "yaml";
import { canonicalJson, type Fields, sameJson } from "../../runtime/core/json/value.js";
import { applyEdits, type Edit } from "../source/file-edit.js";
import { ImportError } from "./errors.js";
import { printYaml } from "./print-yaml.js";
import { fingerprint, type Outcome, outcomeOf } from "./record.js";
import { asRecord } from "./values.js";

export interface ToolsetsUpdate {
  text: string;
  outcomes: Map<string, Outcome>;
  fingerprints: Map<string, string>;
}

type Changes = Map<string, Fields>;

const parse = (text: string) => parseDocument(text, { merge: true, prettyErrors: false, logLevel: "silent" });
const toolsetsIn = (text: string) => asRecord(asRecord(parse(text).toJS({ maxAliasCount: -1 })).toolsets);
const printOf = (entry: unknown) => fingerprint(canonicalJson(entry));
const nameOf = ({ key }: Pair) => String(isScalar(key) ? key.value : key);
const startOf = (node: unknown) => (node as Node).range?.[0] ?? 0;
const lineStart = (text: string, at: number) => text.lastIndexOf("\n", at - 1) + 1;

/** The start of the line after an entry. A block's own range runs on over the comments that follow it. */
function endOf({ key, value }: Pair, text: string): number {
  let end = (key as Node).range?.[1] ?? 0;
  if (isNode(value))
    visit(value, (_, node) => {
      if (isNode(node) && (!("items" in node) || node.flow)) end = Math.max(end, node.range?.[1] ?? 0);
    });
  return text.indexOf("\n", end - 1) + 1;
}

function hasComment(pair: Pair | undefined, text: string): boolean {
  const own = pair ? text.slice(startOf(pair.key), endOf(pair, text)) : "";
  return /\s#/.test(own.replace(/"(?:[^"\\\n]|\\.)*"/g, ""));
}

/** Undefined unless the toolsets are a block, or the file has none. */
function spliced(text: string, changes: Changes): string | undefined {
  const { contents } = parse(text);
  const section = isMap(contents) ? (contents.items as Pair[]).find((pair) => nameOf(pair) === "toolsets") : undefined;
  const block = section?.value;
  if (isMap(block) && block.flow) return undefined;
  const pairs: Pair[] = isMap(block) ? block.items : [];
  const first = pairs[0] && startOf(pairs[0].key);
  const indent = first ? text.slice(lineStart(text, first), first) : "  ";
  const edits: Edit[] = [];
  let added = "";
  for (const [name, entry] of changes) {
    const printed = printYaml({ [name]: entry }, [], indent);
    const pair = pairs.find((one) => nameOf(one) === name);
    if (pair) edits.push({ start: lineStart(text, startOf(pair.key)), end: endOf(pair, text), text: printed });
    else added += printed;
  }
  if (!section) return `${text.trim() === "" ? "" : text}toolsets:\n${added}`;
  const end = endOf(pairs.at(-1) ?? ({ ...section, value: null } as Pair), text);
  return applyEdits(text, [...edits, { start: end, end, text: added }]);
}

/** Keeps comments, though not the layout. */
function reprinted(text: string, changes: Changes): string {
  const document = parse(text);
  if (!isMap(document.get("toolsets", true))) document.set("toolsets", document.createNode({}));
  for (const [name, entry] of changes) document.setIn(["toolsets", name], document.createNode(entry));
  return document.toString({ lineWidth: 120 });
}

function changed(text: string, changes: Changes): string {
  const expected = Object.fromEntries([...Object.entries(toolsetsIn(text)), ...changes]);
  const result = spliced(text, changes);
  return result !== undefined && parse(result).errors.length === 0 && sameJson(toolsetsIn(result), expected)
    ? result
    : reprinted(text, changes);
}

/** The fingerprint of each entry. A file that cannot be read has none. */
export function toolsetFingerprints(text: string): Map<string, string> {
  const entries = parse(text).errors.length > 0 ? [] : Object.entries(toolsetsIn(text));
  return new Map(entries.map(([name, entry]) => [name, printOf(entry)]));
}

export function updateToolsets(
  path: string,
  current: string,
  wanted: ReadonlyMap<string, Fields>,
  written: ReadonlyMap<string, string>,
): ToolsetsUpdate {
  const text = current.endsWith("\n") ? current : `${current}\n`;
  const { errors, contents } = parse(text);
  if (errors.length > 0 || (contents && !isMap(contents) && String(contents) !== "null"))
    throw new ImportError(
      `${path} cannot be read, so nothing was written. "hermes-compile check" shows what is wrong with it.`,
    );
  const block = isMap(contents) ? contents.get("toolsets", true) : undefined;
  const pairs = new Map((isMap(block) ? (block.items as Pair[]) : []).map((pair) => [nameOf(pair), pair]));
  const values = new Map(Object.entries(toolsetsIn(text)));
  const [changes, outcomes, fingerprints]: [Changes, Map<string, Outcome>, Map<string, string>] = [
    new Map(),
    new Map(),
    new Map(),
  ];

  for (const [name, entry] of wanted) {
    // One that is missing is written again, as the others may include it.
    const plain = values.has(name)
      ? outcomeOf(printOf(entry), written.get(name), printOf(values.get(name)))
      : "created";
    const outcome = plain === "updated" && hasComment(pairs.get(name), text) ? "conflict" : plain;
    outcomes.set(name, outcome);
    if (outcome === "created" || outcome === "updated") changes.set(name, entry);
    const kept = outcome === "conflict" ? written.get(name) : printOf(entry);
    if (kept) fingerprints.set(name, kept);
  }
  // A toolset that has lost its tools stays, empty, as other entries or the user's code may name it.
  for (const [name, print] of written) {
    if (wanted.has(name) || printOf(values.get(name)) !== print || hasComment(pairs.get(name), text)) continue;
    const { tools, ...emptied } = asRecord(values.get(name));
    if (tools) changes.set(name, emptied);
    fingerprints.set(name, printOf(emptied));
  }
  return { text: changes.size > 0 ? changed(text, changes) : current, outcomes, fingerprints };
}
