// Finds the passwords in addresses and connection strings. Many of those are no valid URL, so none is parsed as one.
import { describesSecret, hasSecretName } from "../core/environment.js";
import type { Surroundings } from "./secret-spellings.js";

export interface EmbeddedPassword extends Surroundings {
  start: number;
  password: string;
}

/** After a scheme, as Oracle writes it, or at the very start, as a proxy's address or Go's MySQL driver has it. */
const USER =
  /:\/\/[^\s:/?#[\]]{0,256}:|\boracle:\w{1,8}:\w{1,128}\/|^(?!(?:mailto|sips?|xmpp|npm|jdbc|from|to|cc):)[\w.%-]{1,128}:(?!\/\/)(?=[^\s@]+@(?!sha\d))/g;
const NEXT_ADDRESS = /[\s,;|"'][a-z][\w+.:-]{0,32}:\/\/|[\r\n]/i;
/** A port, with an "@" further on: in a query, at the start of a segment, or in other text. */
const PORT_AND_MORE = /^\d{1,5}(?:\s|[,;/?#](?:.*[=/])?$|[,;/?#].*=)/;
/** Some services take a token in the place of the user's name. */
const TOKEN_AS_USER = /(?<=:\/\/)(?=[\w-]{0,256}\d)[\w-]{20,256}(?=:?@|:x-oauth-basic@|:x@)/gi;
const SETTING = /(^|[;&?,] ?|[\s"'])([\w.-]{1,64}) ?= ?/g;
const PASSWORD_SETTING = /^(?:pwd|account_?key|sig)$/i;
const QUOTED = /^(?:'((?:[^'\\]|\\.|'')*)'|"((?:[^"\\]|\\.|"")*)"|\{((?:[^}]|\}\})*)\})/;
const NEXT_SETTING = String.raw`[\w.-]{1,64}(?: [A-Z]\w{0,32}){0,2} ?=`;
/** A value ends at the kind of separator that came before its name. The first in a text ends at any of them. */
const VALUE_ENDS: Record<string, RegExp> = {
  "": new RegExp(String.raw`[;&,] ?${NEXT_SETTING}|\s(?![^;=]{0,256};)|;?$|[\r\n]`),
  "?": /[&\s]/,
  "&": /[&\s]/,
  ";": /[;\r\n]/,
  ",": /[,\s]/,
};
const END_AMONG_WORDS = new RegExp(String.raw`[\s"']|;(?:${NEXT_SETTING}|$)`);
/** Nothing, a flag, or a reference to a variable, as a script's text has it. */
const NO_PASSWORD = /^(?:|true|false|\$[A-Z_]+|\$\{\w+\})$/;
const LONGEST_PASSWORD = 4_096;

function passwordsAfterUser(text: string, { 0: before, index }: RegExpExecArray): EmbeddedPassword[] {
  const start = index + before.length;
  const rest = text.slice(start, start + LONGEST_PASSWORD).split(NEXT_ADDRESS, 1)[0] as string;
  const first = rest.indexOf("@");
  if (first < 0) return [];
  const isWeb = /(?:https?|wss?)$/i.test(text.slice(Math.max(0, index - 5), index));
  if (PORT_AND_MORE.test(rest.slice(0, first)) || (isWeb && /^\d{1,5}[/?#]/.test(rest))) return [];
  const lastBefore = (stop: RegExp) => first + (rest.slice(first).split(stop, 1)[0] as string).lastIndexOf("@");
  // A password that nobody encoded may hold "@" and "/", and then either "@" could be its end.
  const ends = new Set([lastBefore(/[\s/?#]/), lastBefore(/\s|\/@|[?;&][\w.-]+=/)]);
  return [...ends].map((end) => ({ start, password: rest.slice(0, end), before, after: "@" }));
}

function passwordOfSetting(text: string, match: RegExpExecArray): EmbeddedPassword[] {
  const [whole, separator = "", name = ""] = match;
  if (!PASSWORD_SETTING.test(name) && (!hasSecretName(name) || describesSecret(name))) return [];
  const start = match.index + whole.length;
  const rest = text.slice(start, start + LONGEST_PASSWORD);
  const before = whole.slice(separator.length);
  const quoted = QUOTED.exec(rest)?.[0];
  if (quoted)
    return [{ start: start + 1, password: quoted.slice(1, -1), before: before + quoted[0], after: quoted.slice(-1) }];
  return [
    {
      start,
      password: rest.split(VALUE_ENDS[separator.charAt(0)] ?? END_AMONG_WORDS, 1)[0] ?? "",
      before,
      after: "",
    },
  ];
}

/** Most values fail this, and need no closer look. */
export const mayHoldPassword = (text: string) => text.includes("@") || text.includes("=");

/** The passwords of `scheme://user:password@host`, as they are written. */
export function passwordsInAddresses(text: string): EmbeddedPassword[] {
  if (!text.includes("@")) return [];
  const tokens = [...text.matchAll(TOKEN_AS_USER)].map(({ 0: password, index: start }) => ({
    start,
    password,
    before: "://",
    after: "",
  }));
  const passwords = [...text.matchAll(USER)].flatMap((user) => passwordsAfterUser(text, user));
  return [...tokens, ...passwords.filter(({ password }) => !NO_PASSWORD.test(password))];
}

/** Those of addresses, and of settings such as `Password=...;` or `?token=...`. */
export function passwordsIn(text: string): EmbeddedPassword[] {
  const settings = [...text.matchAll(SETTING)].flatMap((setting) => passwordOfSetting(text, setting));
  return [...passwordsInAddresses(text), ...settings.filter(({ password }) => !NO_PASSWORD.test(password))];
}
