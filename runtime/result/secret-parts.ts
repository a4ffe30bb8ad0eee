// Decides what is searched for, given a variable's value and how sure it is to be a secret.
import { percentDecoded } from "../core/escapes.js";
import { mayHoldPassword, passwordsIn } from "./embedded-passwords.js";
import { SecretSpellings, spellingsOf } from "./secret-spellings.js";

/** Shorter values would match ordinary text. */
export const SHORTEST_SECRET = 8;

export type ValueKind =
  /** A tool's secret, or a token that was obtained. */
  | "secret"
  /** Any other variable of a tool, which may hold a password. */
  | "setting"
  /** The same two, of variables that no tool uses. */
  | "unusedSecret"
  | "unusedSetting"
  /** An unused variable that is named for a fact about a secret, as `PASSWORD_FILE` is. */
  | "unusedFact";

const WORD = /^(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14})$/;
const UNPRONOUNCEABLE = /[^aeiouy]{6}|q[^ul].|^[^aeiouy]{5}/i;
const QUANTITY = /^[+-]?\d{1,13}(?:\.\d{1,6})? ?(?:ms|[smhd]|[kmg]i?b|(?:second|minute|hour|day)s?)?$/i;
/** Such as `v1`, `oauth2` and `2024`. */
const NUMBERED_WORD = /^(?:[a-z]{1,14}\d|\d{0,4})$/;
/** What stand-ins for a secret are made of. They add nothing to the strength of a passphrase. */
const STOCK_WORD =
  /^(?:a|an|the|my|your|me|is|it|not|so|no|for|to|in|do|use|here|this|very|super|top|change|replace|please|test|testing|dev|development|local|demo|dummy|fake|mock|sample|example|default|insecure|only|app|api|db|jwt|auth|session|client|admin|user|access|secret|key|token|password)$/i;
/** Three words that were chosen freely are a passphrase. */
const MOST_FREE_WORDS = 2;
const LONGEST_JOINED_WORDS = 24;

const isWord = (text: string) => WORD.test(text) && !UNPRONOUNCEABLE.test(text);

/** A word or a number, as any source file may hold it. */
export const isOrdinary = (text: string) => isWord(text) || QUANTITY.test(text);

/** As in `test_secret` and `dev-signing-key`. Two letters, or a few without a vowel, are as likely random as a word. */
function isJoinedWords(text: string): boolean {
  if (text.length > LONGEST_JOINED_WORDS) return false;
  const words = text.split(/[_.-]/);
  const free = words.filter((word) => !(STOCK_WORD.test(word) && WORD.test(word)));
  // With no stock word among them, two words may well be somebody's password.
  if (free.length === words.length || free.length > MOST_FREE_WORDS) return false;
  return free.every((word) => word.length > 2 && /[aeiouy]/i.test(word) && isWord(word));
}

const isEveryday = (text: string) => isOrdinary(text) || isJoinedWords(text);

export const isEverydayWord = (text: string) => isWord(text) || isJoinedWords(text);

export const isOrdinaryPath = (path: string) =>
  !/key=/i.test(path) && path.split(/[/?&=.:, _-]/).every((piece) => isWord(piece) || NUMBERED_WORD.test(piece));

/** A server may echo a webhook's path without the rest of its address. */
function tellingPartsOfAddress(secret: string): string[] {
  if (!secret.includes("://") || !URL.canParse(secret)) return [];
  const { pathname, search, password } = new URL(secret);
  // The parser encodes some characters, so this may be another spelling than the one that was written.
  const encoded = secret.includes(password) ? [] : [password];
  return [...[pathname + search, search.slice(1)].filter((part) => !isOrdinaryPath(part)), ...encoded];
}

function passwordSpellings(value: string, isUsed: boolean): SecretSpellings[] {
  return passwordsIn(value).flatMap(({ password, start, before, after }) => {
    const rest = value.slice(0, start) + value.slice(start + password.length);
    // In `postgres://postgres:postgres@db`, the word is no secret where it names the user or the database.
    const isDistinct = (form: string) =>
      form.length >= SHORTEST_SECRET && !(isEveryday(form) && (!isUsed || rest.includes(form)));
    const forms = [...new Set([password, percentDecoded(password)])];
    return forms.flatMap((form) =>
      isDistinct(form) ? spellingsOf(form) : new SecretSpellings(form, { before, after }),
    );
  });
}

function isSecretAsWhole(value: string, kind: ValueKind): boolean {
  if (kind === "unusedFact") return !isEveryday(value) && !isOrdinaryPath(value);
  return kind === "secret" || (kind === "unusedSecret" && !isEveryday(value));
}

export function partsOf(value: string, kind: ValueKind): SecretSpellings[] {
  const passwords = mayHoldPassword(value) ? passwordSpellings(value, kind === "secret" || kind === "setting") : [];
  const trimmed = value.trim();
  if (!isSecretAsWhole(trimmed, kind)) return passwords;
  for (const part of [value, ...(trimmed === value ? [] : [trimmed]), ...tellingPartsOfAddress(value)])
    if (part.length >= SHORTEST_SECRET) passwords.push(...spellingsOf(part));
  return passwords;
}
