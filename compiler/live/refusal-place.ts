// Finds in the YAML what the database pointed at in the statement that it was sent.
import type { Refusal } from "../../runtime/tooling/index.js";
import type { Place } from "../diagnostics/source-file.js";
import type { Scalar } from "../source/nodes.js";
import { PlaceWithin } from "../source/scalar-place.js";

const REACH = 80;
/** As in `Unknown column 'o.totl'`, `no such table: ordrs`, `near "form": syntax error` and `has no column named x`. */
const NAMED = /['"`]([^'"`]+)['"`]|(?:no such \w+:|column named|column name:) (\S+)/g;

/** MySQL and SQLite mostly give a name and no position. */
function positionOf({ position, message, text }: Refusal): number | undefined {
  if (position !== undefined) return position;
  const names = [...message.matchAll(NAMED)].map(([, quoted, bare]) => quoted ?? bare ?? "");
  for (const name of names.flatMap((whole) => [whole, whole.split(".").at(-1) ?? ""])) {
    const at = text.search(new RegExp(`(?<!\\w)${name.replace(/\W/g, "\\$&")}(?!\\w)`, "i"));
    if (name && at >= 0) return at;
  }
  return undefined;
}

/** The statement is the author's text with parts left out or replaced, so the place is where most around it agrees. */
export function placeOf(refusal: Refusal, query: Scalar): Place {
  const position = positionOf(refusal);
  if (position === undefined) return query;
  const [{ text }, source] = [refusal, query.spelling];
  const agreement = (at: number, step: 1 | -1) => {
    const first = step === 1 ? 0 : -1;
    const agrees = (offset: number) =>
      source[at + offset] !== undefined && source[at + offset] === text[position + offset];
    let count = 0;
    while (count < REACH && agrees(first + count * step)) count++;
    return count;
  };
  const word = /^[\w.]+/.exec(text.slice(position))?.[0] ?? "";
  let best = { at: 0, score: 0 };
  for (let at = 0; at <= source.length; at++) {
    const score = agreement(at, 1) + agreement(at, -1) + (word && source.startsWith(word, at) ? 2 * REACH : 0);
    if (score > best.score) best = { at, score };
  }
  if (best.score === 0) return query;
  return new PlaceWithin(
    query,
    best.at,
    best.at + (/^(?:[\w.]+|{{.*?}})/.exec(source.slice(best.at))?.[0].length ?? 1),
  );
}
