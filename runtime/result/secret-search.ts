// Finds secrets in a text. Clues rule out most secrets, and only the rest are searched for in its decoded readings.
import { type Reading, readingsOf, type Span, unwrapped } from "./decodings.js";
import type { SecretSpellings } from "./secret-spellings.js";

/** Up to here, a native search for each clue is quicker than one pass of our own for all of them. */
const MOST_SECRETS_WITHOUT_INDEX = 12;
const KEY_CHARACTERS = 4;

/** The last four characters as a number, given that of the four before. */
const nextKey = (key: number, code: number) => ((key << 7) | (code & 127)) & 0xfffffff;
const slotOf = (key: number, shift: number) => Math.imul(key, 0x9e3779b1) >>> shift;

/** The secrets by the ends of their clues, so that one pass over a text serves any number of them. */
class ClueIndex {
  readonly #byKey = new Map<number, SecretSpellings[]>();
  readonly #withShortClue: SecretSpellings[] = [];
  /** Spares most positions the look-up in the map. */
  readonly #filter: Uint8Array;
  readonly #shift: number;

  constructor(secrets: readonly SecretSpellings[]) {
    this.#shift = Math.clz32(secrets.length * 128);
    this.#filter = new Uint8Array(2 ** (32 - this.#shift));
    for (const secret of secrets) {
      for (const clue of secret.clues) {
        if (clue.length < KEY_CHARACTERS) {
          this.#withShortClue.push(secret);
          continue;
        }
        let key = 0;
        for (let at = clue.length - KEY_CHARACTERS; at < clue.length; at++) key = nextKey(key, clue.charCodeAt(at));
        this.#filter[slotOf(key, this.#shift)] = 1;
        const sharing = this.#byKey.get(key);
        if (sharing) sharing.push(secret);
        else this.#byKey.set(key, [secret]);
      }
    }
  }

  candidatesIn(text: string): SecretSpellings[] {
    const filter = this.#filter;
    const shift = this.#shift;
    const met = new Set([this.#withShortClue]);
    for (let at = 0, key = 0; at < text.length; at++) {
      key = nextKey(key, text.charCodeAt(at));
      const sharing = filter[slotOf(key, shift)] === 1 && this.#byKey.get(key);
      if (sharing) met.add(sharing);
    }
    return met.size === 1 ? this.#withShortClue : [...new Set([...met].flat())];
  }
}

function spansIn({ text }: Reading, secrets: SecretSpellings[], kind: "inline" | "wrapped", most: number): Span[] {
  const spans: Span[] = [];
  for (const { needles, surroundings: { before = "", after = "" } = {} } of secrets) {
    for (const needle of needles[kind]) {
      for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length))
        if (spans.push([at + before.length, at + needle.length - after.length]) === most) return spans;
    }
  }
  return spans;
}

/** Each reading of the text, with the kind of needle that it is searched for. */
function searchesOf(text: string): [Reading, "inline" | "wrapped"][] {
  const readings = readingsOf(text);
  return [
    ...readings.map((reading): [Reading, "inline"] => [reading, "inline"]),
    [unwrapped(readings.at(-1) as Reading), "wrapped"],
  ];
}

export class SecretSearch {
  readonly secrets: readonly SecretSpellings[];
  readonly #index: ClueIndex | undefined;

  constructor(secrets: readonly SecretSpellings[]) {
    this.secrets = secrets;
    this.#index = secrets.length > MOST_SECRETS_WITHOUT_INDEX ? new ClueIndex(secrets) : undefined;
  }

  #suspectsIn(text: string): SecretSpellings[] {
    return (this.#index?.candidatesIn(text) ?? this.secrets).filter((secret) => secret.mayBeIn(text));
  }

  occursIn(text: string): boolean {
    const suspects = this.#suspectsIn(text);
    return (
      suspects.length > 0 && searchesOf(text).some(([reading, kind]) => spansIn(reading, suspects, kind, 1).length > 0)
    );
  }

  /** Secrets that touch or overlap become one marker. */
  replace(text: string, marker: string): string {
    const suspects = this.#suspectsIn(text);
    if (suspects.length === 0) return text;
    const spans = searchesOf(text).flatMap(([reading, kind]) => {
      const found = spansIn(reading, suspects, kind, Infinity);
      return found.length > 0 ? reading.locate(found) : [];
    });
    return replaceSpans(text, spans, marker);
  }
}

export function replaceSpans(text: string, spans: Span[], marker: string): string {
  let [replaced, done] = ["", -1];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start > done) replaced += text.slice(Math.max(done, 0), start) + marker;
    done = Math.max(done, end);
  }
  return replaced + text.slice(Math.max(done, 0));
}
