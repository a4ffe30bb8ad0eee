// Takes the steps that a backtracking engine would take on one text, and counts them. Unlike a real match it can stop.
// The real engine still tests each single character, and gives the verdict afterwards.

/** Whether the text matches. Undefined if that takes more steps than are left, or if the pattern cannot be followed. */
export type Rehearsal = (text: string, budget: { steps: number }, from?: number) => boolean | undefined;

/** One character, or an assertion such as `^`. */
type Atom = { kind: "atom"; regex: RegExp; isBackward: boolean };
type Group = { kind: "group"; branches: Part[][] };
type Look = { kind: "look"; body: Group; isNegative: boolean };
type Repeat = { kind: "repeat"; body: Part; least: number; most: number; isLazy: boolean };
type Part = Atom | Group | Look | Repeat;

/** What remains to be matched. A repeat also keeps how many turns it has had, and where the last one began. */
type Rest = { part: Part; next: Rest; turns: number; from: number } | undefined;

/** Bounds the memory of a rehearsal. */
const MOST_CHOICES = 500_000;

const SYNTAX = String.raw`\[(?:\\.|[^\]\\])*\]|\((?:\?(?:<?[=!]|:|<[^>]+>)?)?|(?:[*+?]|\{\d+,?\d*\})\??`;
const ESCAPES = String.raw`\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[a-zA-Z]|0\d|.)`;
const UNICODE_ESCAPES = String.raw`\\[pPu]\{[^}]*\}|\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}`;
const TOKENS = new RegExp(`${SYNTAX}|${ESCAPES}|.`, "gs");
const UNICODE_TOKENS = new RegExp(`${SYNTAX}|${UNICODE_ESCAPES}|${ESCAPES}|.`, "gsu");
/** Backreferences, octal escapes, a stray `\c`, and groups that change flags. */
const NOT_FOLLOWED = /^(?:\\(?:[1-9kc]|0\d)|\(\?)$/;

function repeated(body: Part, token: string): Repeat | undefined {
  const [, sign, least, comma, most, lazy] = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})(\?)?$/.exec(token) ?? [];
  const repeat = { kind: "repeat", body, isLazy: lazy !== undefined } as const;
  if (sign) return { ...repeat, least: sign === "+" ? 1 : 0, most: sign === "?" ? 1 : Infinity };
  return least ? { ...repeat, least: Number(least), most: Number(comma ? most || Infinity : least) } : undefined;
}

/** Reads up to the end of the current group. The pattern is known to be valid. */
function parse(tokens: Iterator<string, undefined>, flags: string, isBackward: boolean): Group {
  let parts: Part[] = [];
  const branches = [parts];
  for (let token = tokens.next().value; token !== undefined && token !== ")"; token = tokens.next().value) {
    const last = parts.at(-1);
    const repeat = last && repeated(last, token);
    if (repeat) parts[parts.length - 1] = repeat;
    else if (token === "|") {
      parts = [];
      branches.push(parts);
    } else if (/^\(\?<?[=!]$/.test(token)) {
      parts.push({ kind: "look", body: parse(tokens, flags, token[2] === "<"), isNegative: token.endsWith("!") });
    } else if (token.startsWith("(")) parts.push(parse(tokens, flags, isBackward));
    else parts.push({ kind: "atom", regex: new RegExp(isBackward ? `(?<=(${token}))` : token, flags), isBackward });
  }
  // They are kept last first, as they are put before the rest.
  return { kind: "group", branches: branches.reverse().map((branch) => (isBackward ? branch : branch.reverse())) };
}

const before = (next: Rest, part: Part, turns = 0, from = -1): Rest => ({ part, next, turns, from });

/** Where the atom ends, or -1. */
function past({ regex, isBackward }: Atom, text: string, at: number): number {
  regex.lastIndex = at;
  if (!isBackward) return regex.test(text) ? regex.lastIndex : -1;
  const taken = regex.exec(text)?.[1];
  return taken === undefined ? -1 : at - taken.length;
}

function matchesAt(whole: Group, text: string, start: number, budget: { steps: number }): boolean | undefined {
  const places = [start];
  const rests = [before(undefined, whole)];
  let at = -1;
  let rest: Rest;
  const keepChoice = (choice: Rest) => {
    places.push(at);
    rests.push(choice);
  };
  while (--budget.steps >= 0 && places.length <= MOST_CHOICES) {
    if (at < 0) {
      if (places.length === 0) return false;
      at = places.pop() as number;
      rest = rests.pop();
    }
    if (!rest) return true;
    const { part, next, turns, from } = rest;
    rest = next;
    if (part.kind === "atom") at = past(part, text, at);
    else if (part.kind === "look") {
      const isFound = matchesAt(part.body, text, at, budget);
      if (isFound === undefined) return undefined;
      if (isFound === part.isNegative) at = -1;
    } else if (part.kind === "group") {
      for (const branch of part.branches) {
        budget.steps -= branch.length;
        keepChoice(branch.reduce<Rest>((later, earlier) => before(later, earlier), next));
      }
      at = -1;
    } else if (turns > part.least && at === from) {
      // A turn that was not required must take something.
      at = -1;
    } else if (turns < part.most) {
      const again = before(before(next, part, turns + 1, at), part.body);
      if (turns >= part.least) keepChoice(part.isLazy ? again : next);
      if (turns < part.least || !part.isLazy) rest = again;
    }
  }
  return undefined;
}

export function rehearsalOf({ source, flags, unicode }: RegExp): Rehearsal {
  const tokens: string[] = source.match(unicode ? UNICODE_TOKENS : TOKENS) ?? [];
  if (tokens.some((token) => NOT_FOLLOWED.test(token))) return () => undefined;
  const whole = parse(tokens.values(), `${flags}y`, false);
  const isAnchored = tokens[0] === "^" && whole.branches.length === 1 && !flags.includes("m");
  return (text, budget, from = 0) => {
    for (let start = from; start <= (isAnchored ? 0 : text.length); start++) {
      const outcome = matchesAt(whole, text, start, budget);
      if (outcome !== false) return outcome;
      if (unicode && (text.codePointAt(start) ?? 0) > 0xffff) start++;
    }
    return false;
  };
}
