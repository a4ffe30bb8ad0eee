import { ToolFailure } from "../../core/failure.js";
import type { TextFile } from "../../local/text-file.js";

const LINE_BREAK = /\r\n?|\n/g;
const REPEATED = "the old text is in it more than once. Include more of the lines around it.";

export const unchanged = (shown: string, why: string) =>
  new ToolFailure("file_error", `${shown} was not changed: ${why}`);

const withPlainBreaks = (text: string) => text.replace(/\r\n?/g, "\n");
const breaksIn = (text: string): string[] => text.match(LINE_BREAK) ?? [];

/** Where an offset in the text with plain breaks lies in the text itself. */
function offsetIn(text: string, plainOffset: number): number {
  let offset = plainOffset;
  for (let at = text.indexOf("\r\n"); at >= 0 && at < offset; at = text.indexOf("\r\n", at + 2)) offset++;
  return offset;
}

/** An exact match comes first. Failing that, any line break matches any other. */
function locate(text: string, old: string, shown: string): [start: number, end: number] | undefined {
  const onlyIndex = (within: string, wanted: string) => {
    const at = within.indexOf(wanted);
    if (at >= 0 && within.includes(wanted, at + 1)) throw unchanged(shown, REPEATED);
    return at;
  };
  const exact = onlyIndex(text, old);
  const halvesBreak = exact > 0 && text.startsWith("\r\n", exact - 1);
  if (exact >= 0) return [halvesBreak ? exact - 1 : exact, exact + old.length];
  const plain = withPlainBreaks(old);
  const at = onlyIndex(withPlainBreaks(text), plain);
  return at < 0 ? undefined : [offsetIn(text, at), offsetIn(text, at + plain.length)];
}

/** Each line ends as the line that it replaces did. Those that stay at the end are paired from the end. */
function withBreaksOf(replaced: string, replacement: string, usual: string): string {
  const breaks = breaksIn(replaced);
  const [before, after] = [replaced.split(LINE_BREAK), replacement.split(LINE_BREAK)];
  let kept = 0;
  while (kept < Math.min(before.length, after.length) && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  const breakAfter = (line: number) =>
    breaks[line < after.length - kept ? line : line + before.length - after.length] ?? breaks.at(-1) ?? usual;
  return after.map((line, index) => (index < after.length - 1 ? line + breakAfter(index) : line)).join("");
}

/** Whether the caller spelt the line breaks out, and so means the new ones as they are. */
function statesBreaks(text: string, replaced: string, old: string, replacement: string): boolean {
  const isAllCrlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
  return !isAllCrlf && replaced === old && (old + replacement).includes("\r");
}

/** The file's bytes with its one `old` replaced; undefined if that is not in it. */
export function patchFile(file: TextFile, oldText: string, newText: string, shown: string): Buffer | undefined {
  const { stored } = file;
  const [old, replacement] = [file.asStored(oldText) ?? oldText, file.asStored(newText)];
  if (replacement === undefined)
    throw unchanged(shown, "it is not UTF-8, so it cannot hold the new text. Use ASCII, or write the whole file anew.");
  const place = old === "" ? undefined : locate(stored, old, shown);
  if (!place) {
    if (stored === file.text || !oldText.includes("\ufffd")) return undefined;
    throw unchanged(
      shown,
      "\ufffd stands for a byte that is not UTF-8. Patch the text on either side of it, or write the whole file anew.",
    );
  }
  const [start, end] = place;
  const [head, replaced, tail] = [stored.slice(0, start), stored.slice(start, end), stored.slice(end)];
  const usual = /\r\n?|\n/.exec(tail)?.[0] ?? breaksIn(head).at(-1) ?? "\n";
  const inserted = statesBreaks(stored, replaced, old, replacement)
    ? replacement
    : withBreaksOf(replaced, replacement, usual);
  // An old text that ends between CR and LF leaves the LF in the tail.
  const rejoined = replaced.endsWith("\r") && tail.startsWith("\n") ? inserted.replace(/\r\n$/, "\r") : inserted;
  return file.encode(head + rejoined + tail);
}
