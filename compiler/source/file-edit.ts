// Adds entries to a test by inserting text. Printing the document anew would lose its layout and move its comments.
import { type CreateNodeOptions, stringify, type ToStringOptions } from "yaml";
import type { Fields } from "../../runtime/core/json/value.js";
import { entriesOf, type Node } from "./nodes.js";

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Where a value's own text ends. A block's range runs on over the comments that follow it. */
export function endOf(node: Node): number {
  const last =
    node.kind === "map" ? entriesOf(node).at(-1)?.value : node.kind === "list" ? node.items.at(-1) : undefined;
  const isFlow = node.kind !== "scalar" && "[{".includes(node.file.text[node.start] ?? "");
  // An alias has the place of its anchor, which comes earlier.
  const before = node.kind === "list" ? node.items.slice(0, -1) : entriesOf(node).map(({ key }) => key);
  const isOwn = last && last.start >= node.start && before.every(({ start }) => start < last.start);
  return isOwn && !isFlow ? endOf(last) : node.end;
}

export const printOptions = (quoted: boolean, isFlow = false): ToStringOptions & CreateNodeOptions => ({
  lineWidth: 0,
  aliasDuplicateObjects: false,
  doubleQuotedAsJSON: true,
  defaultStringType: isFlow || quoted ? "QUOTE_DOUBLE" : "PLAIN",
  defaultKeyType: quoted ? "QUOTE_DOUBLE" : "PLAIN",
});

/**
 * The edits that give a test these entries, in place of any of the same names that are there but empty.
 * `quoted` is harder to read, but means the same whatever surrounds it.
 */
export function editsAdding(test: Node, entries: Fields, quoted: boolean): Edit[] {
  const { text } = test.file;
  const own = entriesOf(test).filter(({ key }) => key.start >= test.start);
  const replaced = own.filter(({ key }) => Object.hasOwn(entries, key.spelling));
  const isFlow = text[test.start] === "{";
  const options = printOptions(quoted, isFlow);
  const indent = " ".repeat(test.start - test.file.lineAt(test.start).lineStart);
  const print = (fields: Fields) =>
    isFlow
      ? stringify(fields, {
          ...options,
          collectionStyle: "flow",
        })
          .trim()
          .slice(1, -1)
          .trim()
      : stringify(fields, options)
          .slice(0, -1)
          .replace(/\n(?=[^\n])/g, `\n${indent}`);
  const edits = replaced.map(({ key, value }) => {
    const end = Math.max(value.end, text.indexOf(":", key.end) + 1);
    const printed = print({ [key.spelling]: entries[key.spelling] });
    if (isFlow) return { start: key.start, end, text: printed };
    const { lineEnd } = test.file.lineAt(end);
    const comment = /\s#.*/.exec(text.slice(key.end, lineEnd))?.[0] ?? "";
    return { start: key.start, end: lineEnd, text: printed.replace(/$/m, () => comment) };
  });
  const added = Object.fromEntries(
    Object.entries(entries).filter(([name]) => !replaced.some(({ key }) => key.spelling === name)),
  );
  if (Object.keys(added).length === 0) return edits;
  if (isFlow) {
    const before = text.slice(0, test.end - 1).trimEnd();
    return [
      ...edits,
      { start: before.length, end: before.length, text: `${/[{,]$/.test(before) ? "" : ","} ${print(added)}` },
    ];
  }
  const { lineEnd } = test.file.lineAt(endOf(test) - 1);
  return [...edits, { start: lineEnd, end: lineEnd, text: `\n${indent}${print(added)}` }];
}

export function applyEdits(text: string, edits: readonly Edit[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((current, { start, end, text: inserted }) => current.slice(0, start) + inserted + current.slice(end), text);
}
