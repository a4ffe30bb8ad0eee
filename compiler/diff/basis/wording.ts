// How the user's text gets into a sentence. It is always in quotes, so that each format can keep it text.
import { hasSecretName } from "../../../runtime/core/environment.js";
import { canonicalJson } from "../../../runtime/core/json/value.js";
import { cutText } from "../../../runtime/result/budget.js";
import { passwordsIn } from "../../../runtime/result/embedded-passwords.js";
import { REDACTED } from "../../../runtime/result/redaction.js";

const LONGEST_QUOTE = 200;
const MOST_LISTED = 20;
/** What a reviewer could not see, what steers a terminal, and what starts a command anywhere in a line of a GitHub log. */
const UNSAFE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]|(?<=##)\[/gu;
const TOKEN_LIKE = /[A-Za-z\d+=]{16,}/g;
/** A UUID, or a key that its issuer's prefix gives away. */
const KEY_LIKE =
  /\b(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?:[sr]k|gh[opsur]|github_pat|glpat|xox[a-z]|xapp|whsec)[_-][\w-]{8,})/gi;
/** A web address, with or without its scheme, that goes on after the host. */
const WEB_ADDRESS = /\b((?:https?|wss?):\/\/|(?<![\w./-])(?=(?:[\w-]{1,63}\.){2}))([^\s"/?#]+)[/?#][^\s"]+/gi;

/** Matches what `quote` gives. */
export const QUOTED = /("(?:[^"\\]|\\.)*")/;

export const visible = (text: string) =>
  text.replace(UNSAFE, (found) => `\\u{${(found.codePointAt(0) ?? 0).toString(16)}}`);

export function quote(text: string): string {
  return visible(JSON.stringify(text.length > LONGEST_QUOTE ? cutText(text, LONGEST_QUOTE) : text));
}

const isTokenLike = (run: string) =>
  /\d/.test(run) ? /[a-z]/i.test(run) : run.length >= 24 && /[a-z]/.test(run) && /[A-Z]{2}/.test(run);

/** For what is named by an address, as a scope or a database is. Its path is kept. */
export function quoteName(text: string): string {
  const start = text.slice(0, 20 * LONGEST_QUOTE);
  const bare = passwordsIn(start).reduce((rest, { password }) => rest.replaceAll(password, REDACTED), start);
  return quote(bare.replace(KEY_LIKE, REDACTED).replace(TOKEN_LIKE, (run) => (isTokenLike(run) ? REDACTED : run)));
}

/** For a value and not a name: someone may have pasted a credential into it, and a webhook's path is one. */
export function quoteValue(text: string): string {
  const start = text.slice(0, 20 * LONGEST_QUOTE).replace(/(?<=:\/\/)[^\s"]*@/g, "");
  return quoteName(start.replace(WEB_ADDRESS, "$1$2/…"));
}

/** `name` is what the value stands under. */
export function showValue(value: unknown, name = ""): string {
  if (hasSecretName(name)) return quote(REDACTED);
  if (typeof value === "string") return quoteValue(value);
  if (Array.isArray(value) && value.length > 0) return listed(value.map((item) => showValue(item)));
  if (typeof value !== "object" || value === null) return String(value);
  const hiding = (key: string, inner: unknown) => (hasSecretName(key) ? REDACTED : inner);
  return quoteValue(canonicalJson(JSON.parse(JSON.stringify(value, hiding))));
}

export function listed(items: readonly string[], most = MOST_LISTED): string {
  const shown =
    items.length > most ? [...items.slice(0, most), `${(items.length - most).toLocaleString("en-US")} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : (shown[0] ?? "");
}

export const quoteAll = (names: Iterable<string>) => listed([...names].sort().map(quote));

export const theNamed = (noun: string, names: readonly string[]) =>
  `the ${noun}${names.length > 1 ? "s" : ""} ${quoteAll(names)}`;

/** Such as `changed "timeout" from 5 to 9`. Without `show`, the values are left out. */
export function describeChange(what: string, before: unknown, after: unknown, show?: (value: never) => string): string {
  const shown = (lead: string, value: unknown) => (show ? `${lead}${show(value as never)}` : "");
  if (before === undefined) return `now sets ${what}${shown(" to ", after)}`;
  if (after === undefined) return `no longer sets ${what}${shown(", which was ", before)}`;
  const looksAlike = shown("", before) === shown("", after);
  return looksAlike ? `changed ${what}` : `changed ${what}${shown(" from ", before)}${shown(" to ", after)}`;
}

/** What follows `now pins "key"`. The part that differs may be the one that is not printed. */
export function describeRepinning(key: string, before: unknown, after: unknown): string {
  const [was, is] = [showValue(before, key), showValue(after, key)];
  return was === is ? "to another value" : `to ${is}, in place of ${was}`;
}

/** The new text, from shortly before where it starts to differ. */
export function describeText(what: string, before: string | undefined, after: string | undefined): string {
  if (!after) return `lost ${what}`;
  let same = 0;
  while (same < after.length && before?.[same] === after[same]) same++;
  const start = same < LONGEST_QUOTE / 2 ? 0 : after.lastIndexOf(" ", same - LONGEST_QUOTE / 4) + 1;
  return `changed ${what} to ${quoteValue(start > 0 ? `…${after.slice(start)}` : after)}`;
}
