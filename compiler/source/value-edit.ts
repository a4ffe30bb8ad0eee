// Changes values that a file has already, touching as little of its text as it can.
import { Lexer, stringify } from "yaml";
import { stringifyExact } from "../../runtime/core/json/exact-numbers.js";
import { type Fields, getOwn, isRecord } from "../../runtime/core/json/value.js";
import { type Edit, editsAdding, endOf, printOptions } from "./file-edit.js";
import { type Entry, entriesOf, entryOf, isNull, type List, type Node } from "./nodes.js";

const LONGEST_FLOW = 100;

interface Style {
  quoted: boolean;
  inFlow: boolean;
}

const isFlow = (node: Node) => node.kind !== "scalar" && "[{".includes(node.file.text[node.start] ?? "");
const indentAt = ({ file }: Node, offset: number) => " ".repeat(offset - file.lineAt(offset).lineStart);
const isWithin = (inner: { start: number }, outer: Node) => inner.start >= outer.start && inner.start < outer.end;

/** Whatever the order of keys. */
export function holds(node: Node | undefined, value: unknown): boolean {
  if (!node) return false;
  if (node.kind === "scalar") return stringifyExact(node.value) === stringifyExact(value);
  if (node.kind === "list")
    return (
      Array.isArray(value) &&
      value.length === node.items.length &&
      node.items.every((item, index) => holds(item, value[index]))
    );
  return (
    isRecord(value) &&
    Object.keys(value).length === node.entries.size &&
    Object.entries(value).every(([key, inner]) => holds(node.entries.get(key)?.value, inner))
  );
}

function onOneLine(value: unknown, { quoted, inFlow }: Style): string {
  const plain = stringify([value], { ...printOptions(quoted), collectionStyle: "flow", flowCollectionPadding: true });
  const alone = typeof value === "string" && !inFlow ? stringify(value, printOptions(quoted)).trim() : "\n";
  if (!alone.includes("\n")) return alone;
  return plain.trim().includes("\n") ? stringifyExact(value) : plain.trim().slice(1, -1).trim();
}

const commentsIn = (text: string) => [...new Lexer().lex(text)].filter((token) => token.startsWith("#"));

/** Undefined if the entry around it must be written anew. */
function editsWithin(node: Node, value: unknown, outer: Style): Edit[] | undefined {
  if (holds(node, value)) return [];
  const style = { ...outer, inFlow: outer.inFlow || isFlow(node) };
  if (
    node.kind === "map" &&
    isRecord(value) &&
    node.entries.size > 0 &&
    [...node.entries.keys()].every((key) => Object.hasOwn(value, key))
  )
    return editsSetting(node, value, style.quoted);
  if (node.kind === "list" && Array.isArray(value) && value.length === node.items.length) {
    const edits = node.items.map((item, index) =>
      isWithin(item, node) ? editsWithin(item, value[index], style) : undefined,
    );
    if (edits.every((some) => some !== undefined)) return edits.flat();
  }
  const written = node.file.text.slice(node.start, node.end);
  const text = onOneLine(value, outer);
  const isShort = typeof value === "string" ? !value.includes("\n") : text.length <= LONGEST_FLOW;
  const fits =
    written !== "" &&
    !written.includes("\n") &&
    isShort &&
    (isFlow(node) || (node.kind === "scalar" && !(typeof value === "object" && value)));
  return fits || (outer.inFlow && written !== "") ? [{ start: node.start, end: node.end, text }] : undefined;
}

/** A comment beside the key stays there, and those within the value move to the lines above it. */
function rewriting({ key, value: old }: Entry, value: unknown, style: Style): Edit {
  const { file } = key;
  const alias = /^\s*:\s*\*[^\s,\]}]+/.exec(file.text.slice(key.end))?.[0];
  const last = alias ? key.end + alias.length : Math.max(endOf(old), file.text.indexOf(":", key.end) + 1);
  if (style.inFlow) return { start: key.end, end: last, text: `: ${onOneLine(value, style)}` };
  const end = file.lineAt(last - 1).lineEnd;
  const lines = stringify({ [key.spelling]: value }, printOptions(style.quoted)).slice(0, -1);
  const comments = commentsIn(file.text.slice(key.start, end));
  const firstLine = file.text.slice(key.start, file.lineAt(key.start).lineEnd);
  const beside = commentsIn(firstLine).length > 0 ? ` ${comments.shift()}` : "";
  const text = [...comments, lines.replace(/(?=\n|$)/, () => beside)].join("\n");
  return { start: key.start, end, text: text.replace(/\n(?=[^\n])/g, `\n${indentAt(key, key.start)}`) };
}

/** The edits that give a mapping these entries, and leave its others. */
export function editsSetting(map: Node, entries: Fields, quoted: boolean): Edit[] {
  const style = { quoted, inFlow: isFlow(map) };
  const own = entriesOf(map).filter(({ key }) => isWithin(key, map) && Object.hasOwn(entries, key.spelling));
  const changes = own.flatMap((entry) => {
    const value = getOwn(entries, entry.key.spelling);
    if (holds(entry.value, value)) return [];
    // What an alias stands for is written elsewhere, and may have other users.
    const isOwn = entry.value.start >= entry.key.end;
    return (isOwn && editsWithin(entry.value, value, style)) || rewriting(entry, value, style);
  });
  const added = Object.entries(entries).filter(([name]) => !own.some(({ key }) => key.spelling === name));
  // Of two insertions at one place, the one that is applied first ends up last.
  return [...(added.length > 0 ? editsAdding(map, Object.fromEntries(added), quoted) : []), ...changes];
}

function appendingTo(list: List, item: Fields, quoted: boolean): Edit {
  const { file } = list;
  if (isFlow(list)) {
    const at = endOf(list.items.at(-1) as Node);
    return { start: at, end: at, text: `, ${onOneLine(item, { quoted: true, inFlow: true })}` };
  }
  const { lineEnd } = file.lineAt(endOf(list) - 1);
  const lines = `\n${stringify([item], printOptions(quoted)).slice(0, -1)}`;
  return { start: lineEnd, end: lineEnd, text: lines.replace(/\n(?=[^\n])/g, `\n${indentAt(list, list.start)}`) };
}

/** The edits that add an item to the list under a key, which may be absent or empty. */
export function editsAppending(map: Node, key: string, item: Fields, quoted: boolean): Edit[] {
  const list = entryOf(map, key)?.value;
  if (list?.kind === "list" && list.items.length > 0) return [appendingTo(list, item, quoted)];
  return !list || isNull(list) || list.kind === "list" ? editsAdding(map, { [key]: [item] }, quoted) : [];
}
