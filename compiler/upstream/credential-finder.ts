// What a server's settings say about being a credential. Recognition is never whole, so an import also tells what it kept.
import { percentDecoded } from "../../runtime/core/escapes.js";
import { passwordsIn } from "../../runtime/result/embedded-passwords.js";
import { Credentials, isCredential } from "../samples/credentials.js";
import { UUID } from "../testing/credential-signs.js";

const ADDRESS = /(?<![\w+.-])[a-z][\w+.-]*:\/\/(?:([^\s/?#]*)@)?[^\s/?#]*([^\s?#]*)(?:\?([^\s#]*))?/gi;
const SHELL_WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|()<>"'\\])+/gs;
const USER_FLAG = /^(?:-[uU]|--(?:[a-z]+-)?(?:user|username|login))(?:=|$)/;
const SCHEME = /^((?:Bearer|Basic|Token) +)(\S.*)$/is;

/** Settings have no name for many of their keys, and a needless variable does less harm than a key in a repository. */
export function isRandom(text: string): boolean {
  const isMixed = (run: string) =>
    /\d/.test(run) && (run.length >= 16 ? /[A-Za-z]/.test(run) : (run.match(/[a-z][A-Z]/g) ?? []).length >= 2);
  if (!/^[\w+=][\w+/=.:~-]*$/.test(text) || /^[a-z][\w.-]*\/|^[A-Z]:|\.[a-z]{1,4}$|:\/\//.test(text)) return false;
  return UUID.test(text) || (text.match(/[A-Za-z\d]{10,}/g) ?? []).some(isMixed);
}

const isPath = (text: string) => /^(?:[.~]{0,2}[/\\]|[A-Z]:[/\\]).*[/\\.]/s.test(text) && !/[+=@]/.test(text);

export const isQueryCredential = (name: string, value: string) =>
  isCredential(name, value, "query") || isRandom(percentDecoded(value));

export interface NamedCredential {
  /** What stands before it in the value, and is no secret. */
  lead: string;
  secret: string;
  /** Names its variable. */
  role: string;
}

/** `name` is a variable's, a header's, a field's or a flag. `hasUser`: the command also names a user. */
export function credentialNamed(name: string, value: string, hasUser = false): NamedCredential | undefined {
  const role = name.replace(/^-+/, "");
  const isChoice = /^(?:|\d{1,3}|none|yes|no|on|off|basic|bearer|oauth2?)$/i.test(value);
  if (isChoice || (isPath(value) && !/pass|secret|token/i.test(role))) return undefined;
  // As curl takes a login. Docker takes a user and a group so, and ports after -p.
  const arePorts = /^[\d.:]+(?:\/\w+)?$/.test(value) && (value.includes(":") || value.length <= 5);
  const [, user, password] = (USER_FLAG.test(name) && !arePorts && /^([^:\ufdd0]*:)(.+)$/s.exec(value)) || [];
  if (user && password) return { lead: user, secret: password, role: "password" };
  if (/^-[pP]$/.test(name) && hasUser && !arePorts) return { lead: "", secret: value, role: "password" };
  const [, lead = "", secret = value] = SCHEME.exec(value) ?? [];
  const isSecret = isCredential(role, value, "header") || /^pat$/i.test(role) || isRandom(secret);
  return isSecret ? { lead, secret, role: role.length > 1 ? role : "token" } : undefined;
}

export const namesUser = (words: string[]) => words.some((word) => USER_FLAG.test(word));

/** The flag whose value this word is. Docker's `-e NAME` and a package's name follow flags too, but none that names a credential. */
export function flagBefore(words: string[], index: number): string | undefined {
  const flag = words[index - 1] ?? "";
  const isFlag = /^--?[A-Za-z][\w-]*$/.test(flag) && !/^--no-/.test(flag);
  const isValue = !/^--?[A-Za-z][a-z-]*(?:=|$)/.test(words[index] ?? "");
  return isFlag && isValue && !(flag === "-e" && words[index]?.includes("=")) ? flag : undefined;
}

function inAddresses(text: string): string[] {
  return [...text.matchAll(ADDRESS)].flatMap(([, login = "", path = "", query = ""]) => [
    ...(isRandom(login) && !login.includes(":") ? [login] : []),
    ...path.split("/").filter((part) => isRandom(percentDecoded(part))),
    ...byLooks(path, false),
    ...query.split("&").flatMap((pair) => {
      const [name = "", value] = pair.split(/=(.*)/s);
      return value === undefined ? [name].filter(isRandom) : isQueryCredential(name, value) ? [value] : [];
    }),
  ]);
}

/** What the importers of requests would take out. */
function byLooks(text: string, hasNames: boolean): string[] {
  const scratch = new Credentials("any");
  scratch.within(text, hasNames);
  return [...scratch.variables.values()].flatMap(({ value }) => value ?? []);
}

/** Read as a shell would split it. */
function inLine(text: string): string[] {
  const words = (text.match(SHELL_WORD) ?? []).map((word) => word.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'/gs, "$1$2"));
  const hasUser = namesUser(words);
  return words.flatMap((word, index) => {
    const flag = flagBefore(words, index);
    const [, name = "", value = word] = /^(-{0,2}[A-Za-z][\w.-]*)(?:=|: ?(?!\/\/))(.+)$/s.exec(word) ?? [];
    const found = (flag && credentialNamed(flag, word, hasUser)) || credentialNamed(name, value, hasUser);
    if (found) return found.secret;
    if (/^Bearer$/i.test(words[index - 1] ?? "")) return word;
    return word.length < text.length ? credentialsIn(word) : [];
  });
}

/** The credentials somewhere in an address, a connection string, a script or other text. */
export function credentialsIn(text: string): string[] {
  const passwords = passwordsIn(text).map(({ password }) => password);
  const others = [...inAddresses(text), ...inLine(text), ...byLooks(text, /^\s*[[{<]/.test(text))];
  // A script may read its credential from a variable or a program.
  return [...new Set([...passwords, ...others])].filter(
    (found) => !/^\$(?:[A-Z_][A-Z\d_]*(?:\s|$)|[{(]|$)/.test(found),
  );
}

const INTERPRETERS: [program: RegExp, flag: RegExp][] = [
  [/^(?:(?:ba|da|z|k|a|fi|t?c)?sh|python[\d.]*)$/, /^-[a-z]*c[a-z]*$/],
  [/^(?:node|bun|perl|ruby)$/, /^(?:-e|--eval)$/],
  [/^(?:cmd|powershell|pwsh)$/, /^(?:\/[ck]|-c|-command)$/],
];

/** The places of the words that a shell or another interpreter runs as code, also behind `docker` or `env`. */
export function scriptsIn(argv: string[]): number[] {
  const words = argv.map((word) => word.toLowerCase());
  return words.flatMap((word, at) => {
    const program = (word.split(/[/\\]/).at(-1) as string).replace(/\.exe$/, "");
    const [, flag] = INTERPRETERS.find(([name]) => name.test(program)) ?? [];
    if (!flag) return [];
    const isOption = (index: number) =>
      /^(?:--?[\w-]*|\/\w)$/.test(words[index] as string) ||
      /^-(?:[a-z]{0,3}o|executionpolicy)$/.test(words[index - 1] ?? "");
    const script = words.findIndex((_, index) => index > at && !isOption(index));
    return script > 0 && words.slice(at + 1, script).some((option) => flag.test(option)) ? [script] : [];
  });
}
