import { lstatSync } from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import type { Secrets } from "../../context/secrets.js";
import { readBytes } from "../../local/storage.js";
import { decodeTextFile } from "../../local/text-file.js";
import { cutText } from "../../result/budget.js";
import { type Line, lineMatcher } from "./line-matcher.js";
import { entriesUnder, type Walk } from "./walk.js";
import { finishesIn, MATCHING_MS, tooSlow } from "./watchdog.js";

const MOST_MATCHES = 200;
const LONGEST_LINE_SHOWN = 300;
/** Starting the watchdog costs more than searching a small file, so files share one. */
const BATCH_CHARS = 2 * 1024 * 1024;
/** If a pattern is slow on a file with no longer line and no more text, the pattern is to blame. */
const ORDINARY = { lineChars: 1_000, fileChars: 64 * 1024 };
/** The time for a batch, before its files are tried one by one, and for a file that is not ordinary once one was skipped. */
const HURRIED_MS = 100;

interface Text {
  path: string;
  text: string;
}

function isOrdinary(text: string): boolean {
  if (text.length > ORDINARY.fileChars) return false;
  for (let start = 0; start + ORDINARY.lineChars < text.length; ) {
    const lineBreak = text.lastIndexOf("\n", start + ORDINARY.lineChars);
    if (lineBreak < start) return false;
    start = lineBreak + 1;
  }
  return true;
}

async function* filesOf(walk: Walk): AsyncGenerator<string[]> {
  if (lstatSync(walk.root).isFile()) yield [walk.root].filter(walk.allows);
  else
    for await (const found of entriesUnder(walk, "left out"))
      yield found.filter(({ entry }) => entry.isFile()).map(({ path }) => path);
}

async function* batchesOf(walk: Walk, maxFileBytes: number, secrets: Secrets): AsyncGenerator<Text[]> {
  for await (const paths of filesOf(walk)) {
    let [texts, chars]: [Text[], number] = [[], 0];
    for (const path of paths) {
      let read = "";
      try {
        read = decodeTextFile(readBytes(path, maxFileBytes, path))?.text ?? "";
      } catch {
        walk.onUnreadable?.();
      }
      // Redacted first: a pattern could otherwise spell a secret out, one matching guess at a time.
      texts.push({ path, text: secrets.redactText(read) });
      chars += read.length;
      if (chars < BATCH_CHARS) continue;
      yield texts;
      [texts, chars] = [[], 0];
    }
    yield texts;
  }
}

export async function searchFiles(walk: Walk, pattern: string, maxFileBytes: number, secrets: Secrets) {
  const linesIn = lineMatcher(pattern);
  const matches: (Line & { path: string })[] = [];
  let [skipped, isHurried] = [0, false];
  const pause = async () => {
    await breathe();
    if (walk.control.failure) throw walk.control.failure;
  };
  /** Adds the matches of all these files, or of none if the time runs out. */
  const searchWithin = (ms: number, texts: Text[]) => {
    const count = matches.length;
    const isDone = finishesIn(ms, () => {
      for (const { path, text: whole } of texts)
        for (const { line, text } of linesIn(whole, MOST_MATCHES + 1 - matches.length))
          matches.push({ path: walk.policy.shown(path), line, text: cutText(text, LONGEST_LINE_SHOWN) });
    });
    if (!isDone) matches.length = count;
    return isDone;
  };
  for await (const batch of batchesOf({ ...walk, onUnreadable: () => skipped++ }, maxFileBytes, secrets)) {
    for (const file of searchWithin(HURRIED_MS, batch) ? [] : batch) {
      await pause();
      const isPlain = isOrdinary(file.text);
      if (searchWithin(isHurried && !isPlain ? HURRIED_MS : MATCHING_MS, [file])) continue;
      if (isPlain) throw tooSlow("The pattern");
      [skipped, isHurried] = [skipped + 1, true];
    }
    if (matches.length > MOST_MATCHES) break;
    await pause();
  }
  return {
    matches: matches.slice(0, MOST_MATCHES),
    ...(matches.length > MOST_MATCHES && { truncated: true }),
    ...(skipped > 0 && { unreadable_files: skipped }),
  };
}
