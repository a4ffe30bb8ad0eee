// Undoes the ways in which servers write text, and remembers where each part of the outcome stood.

export type Span = [start: number, end: number];

/** A text as it reads after some decoding. */
export interface Reading {
  text: string;
  /** Where these spans of it stand in the text that was first given. */
  locate(spans: Span[]): Span[];
}

/** JSON within JSON within an address, and one to spare. */
const MOST_DECODINGS = 4;
const CONTINUATION = "%[89ab][0-9a-f]";
const ESCAPE = new RegExp(
  [
    String.raw`\\(?:u[0-9a-f]{4}|[bfnrt]|[^a-z0-9])`,
    `%(?:[0-7][0-9a-f]|[cd][0-9a-f]${CONTINUATION}|e[0-9a-f](?:${CONTINUATION}){2}|f[0-4](?:${CONTINUATION}){3})`,
    "&(?:#[0-9]{1,10}|#x[0-9a-f]{1,9}|amp|lt|gt|quot|apos);",
  ].join("|"),
  "gi",
);
/** Overlong forms, surrogates and codes past U+10FFFF. `decodeURIComponent` would throw, which is slow. */
const NO_CHARACTER = /^%(?:c[01]|e0%[89]|ed%[ab]|f0%8|f4%[9ab])/i;
const LINE_BREAK = /[\r\n][\r\n \t]*/g;
const CONTROLS: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " " };

/** The character that `&name;` or `&#number;` stands for, or the entity itself if it is unknown. */
export function decodeEntity(entity: string): string {
  const name = entity.slice(1, -1);
  if (name[0] !== "#") return Object.hasOwn(ENTITIES, name) ? (ENTITIES[name] as string) : entity;
  const code = Number(`0${name.slice(1)}`);
  return code <= 0x10ffff ? String.fromCodePoint(code) : entity;
}

function decodeEscape(written: string): string {
  if (written[0] === "&") return decodeEntity(written);
  if (written[0] === "%") {
    if (written.length === 3) return String.fromCharCode(Number.parseInt(written.slice(1), 16));
    return NO_CHARACTER.test(written) ? "\ufffd" : decodeURIComponent(written);
  }
  if (written.length > 2) return String.fromCharCode(Number.parseInt(written.slice(2), 16));
  const character = written[1] as string;
  return CONTROLS[character] ?? ("BFNRT".includes(character) ? written : character);
}

/** Positions are worked out only for what was found, so a text with no secret needs no map. */
function rewritten(source: Reading, pattern: RegExp, replace: (match: string) => string): Reading {
  const locate = (spans: Span[]) => {
    // An end is located by its last character, so that it takes no line break after it.
    const wanted = Uint32Array.from(spans.flatMap(([start, end]) => [start, end - 1])).sort();
    const origins = new Map<number, Span>();
    let [next, shift] = [0, 0];
    const plainUpTo = (limit: number) => {
      for (let at = wanted[next]; at !== undefined && at < limit; at = wanted[++next])
        origins.set(at, [at + shift, at + shift + 1]);
    };
    for (const { 0: match, index } of source.text.matchAll(pattern)) {
      plainUpTo(index - shift);
      if (next === wanted.length) break;
      const { length } = replace(match);
      for (let at = wanted[next]; at !== undefined && at < index - shift + length; at = wanted[++next])
        origins.set(at, [index, index + match.length]);
      shift += match.length - length;
    }
    plainUpTo(Infinity);
    return source.locate(
      spans.map(([start, end]) => [(origins.get(start) as Span)[0], (origins.get(end - 1) as Span)[1]]),
    );
  };
  return { text: source.text.replace(pattern, replace), locate };
}

/**
 * The text itself, and then what it becomes as each layer of backslashes, percent signs and entities comes off.
 * Every one is searched, since a secret may hold what looks like an escape.
 */
export function readingsOf(text: string): Reading[] {
  let last: Reading = { text, locate: (spans) => spans };
  const readings = [last];
  while (readings.length <= MOST_DECODINGS) {
    const decoded = rewritten(last, ESCAPE, decodeEscape);
    if (decoded.text.length === last.text.length) break;
    readings.push(decoded);
    last = decoded;
  }
  return readings;
}

/** Without line breaks and indentation, with which MIME, PEM and YAML lay out base64. */
export function unwrapped(reading: Reading): Reading {
  return rewritten(reading, LINE_BREAK, () => "");
}
