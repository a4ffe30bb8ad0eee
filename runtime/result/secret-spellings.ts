// The plain texts to search for in order to find one secret, however it was encoded.
import { base64Of, joinBytes, utf8Of } from "../core/bytes.js";
import { type Reading, readingsOf, unwrapped } from "./decodings.js";

/** A longer secret is searched for in pieces, so that a large part of it is found too. */
const LONGEST_PIECE = 512;
/** Decoding shortens a secret that holds escapes. What is left must not match ordinary text. */
const SHORTEST_NEEDLE = 6;
/** A longer clue would rule out no more texts. */
const LONGEST_CLUE = 16;
const MOST_RUNS_CHECKED = 4;
const LETTERS_AND_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const PLAIN_RUN = new RegExp(`[A-Za-z0-9]{1,${LONGEST_CLUE}}`, "g");

/** A secret that is too short or too common to search for alone is known by what stands around it. */
export interface Surroundings {
  before: string;
  after: string;
}

export interface Needles {
  /** For each reading of a text. */
  inline: string[];
  /** For the last reading, without its line breaks. */
  wrapped: string[];
}

function longestPlainRun(text: string): string {
  let longest = "";
  PLAIN_RUN.lastIndex = 0;
  for (let run = PLAIN_RUN.exec(text); run && longest.length < LONGEST_CLUE; run = PLAIN_RUN.exec(text))
    if (run[0].length > longest.length) longest = run[0];
  return longest;
}

/** Four letters or digits of the base64 of these bytes, if its groups start at `first`. Lines break between groups. */
function base64Clue(bytes: Uint8Array, first: number): string {
  for (let at = first; at + 3 <= bytes.length; at += 3) {
    const group = ((bytes[at] as number) << 16) | ((bytes[at + 1] as number) << 8) | (bytes[at + 2] as number);
    const digit = (shift: number) => LETTERS_AND_DIGITS.charAt((group >> shift) & 63);
    const clue = digit(18) + digit(12) + digit(6) + digit(0);
    if (clue.length === 4) return clue;
  }
  return "";
}

/** The whole encoding, and what the secret alone decides at each of its three alignments within a longer one. */
function base64Forms(secret: string): string[] {
  const bytes = utf8Of(secret);
  const whole = base64Of(bytes);
  const aligned = [0, 1, 2].map((offset) =>
    base64Of(joinBytes([new Uint8Array(offset), bytes])).slice(
      Math.ceil((offset * 4) / 3),
      Math.floor(((offset + bytes.length) * 4) / 3),
    ),
  );
  return [whole, whole.replace(/=+$/, ""), ...aligned].flatMap((form) => [
    form,
    form.replaceAll("+", "-").replaceAll("/", "_"),
  ]);
}

/** Decoding a text also decodes what only looks like an escape in the secret. A form has "+" for a space. */
function decodedForms(secret: string): string[] {
  return [secret, secret.replaceAll(" ", "+")].flatMap((form) => readingsOf(form).map(({ text }) => text));
}

/** What is left of the secret when one of its ends forms an escape with the text beside it, as in `LIKE '%20ab'`. */
function formsWithJoinedEnds(secret: string): string[] {
  const starts = ["%", "\\"].flatMap((lead) => decodedForms(lead + secret).filter((form) => form[0] !== lead));
  return [...starts, ...decodedForms(secret.replace(/(?:\\|%[0-9a-f]?)$/i, ""))];
}

const usable = (needles: string[]) => [...new Set(needles)].filter(({ length }) => length >= SHORTEST_NEEDLE);

export class SecretSpellings {
  readonly #secret: string;
  readonly surroundings: Surroundings | undefined;
  /**
   * Letters and digits are never escaped, so a text that holds the secret has one of these as it is. The first is of
   * the secret itself, and the others are of its base64.
   */
  readonly clues: string[];
  #plainRuns: string[] | undefined;
  #needles: Needles | undefined;

  constructor(secret: string, surroundings?: Surroundings) {
    this.#secret = secret;
    this.surroundings = surroundings;
    if (surroundings) this.clues = [longestPlainRun(surroundings.before + secret)];
    else {
      // Tokens of one kind start alike, so their ends tell more.
      const end = utf8Of(secret.slice(-LONGEST_CLUE).replace(/^[\udc00-\udfff]/, ""));
      this.clues = [longestPlainRun(secret), base64Clue(end, 0), base64Clue(end, 1), base64Clue(end, 2)];
    }
  }

  get secret(): string {
    return this.#secret;
  }

  get length(): number {
    return this.#secret.length;
  }

  mayBeIn(text: string): boolean {
    const { clues } = this;
    for (let at = 1; at < clues.length; at++) if (text.includes(clues[at] as string)) return true;
    if (!text.includes(clues[0] as string)) return false;
    // One word of "my-ci-pass" is in many a text. Few have them all.
    this.#plainRuns ??= this.#secret.match(PLAIN_RUN)?.slice(0, MOST_RUNS_CHECKED) ?? [];
    return this.#plainRuns.every((run) => text.includes(run));
  }

  get needles(): Needles {
    this.#needles ??= this.#spell();
    return this.#needles;
  }

  #spell(): Needles {
    const secret = this.#secret;
    if (this.surroundings) {
      const { before, after } = this.surroundings;
      return { inline: [...new Set(decodedForms(secret))].map((form) => before + form + after), wrapped: [] };
    }
    const base64 = base64Forms(secret);
    const decoded = readingsOf(secret).at(-1) as Reading;
    const joinedLines = /[\r\n]/.test(decoded.text.trim()) ? [unwrapped(decoded).text] : [];
    return {
      inline: usable([...decodedForms(secret), ...formsWithJoinedEnds(secret), ...base64]),
      wrapped: usable([...base64, ...joinedLines]),
    };
  }
}

export function spellingsOf(secret: string): SecretSpellings[] {
  const size = Math.ceil(secret.length / Math.ceil(secret.length / LONGEST_PIECE));
  const pieces: SecretSpellings[] = [];
  for (let start = 0, end = size; start < secret.length; start = end, end += size) {
    // A surrogate pair stays whole.
    if ((secret.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    pieces.push(new SecretSpellings(secret.slice(start, end)));
  }
  return pieces;
}
