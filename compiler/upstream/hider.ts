// Puts variables in place of the credentials of a server's settings. Filled with what they stand for, the settings are
// as they were. A variable is a whole value, or the value of a name; none is spliced into an address or a script.
import { passwordsIn } from "../../runtime/result/embedded-passwords.js";
import { Unsupported } from "../importing/errors.js";
import { Credentials, SHORTEST_REPEAT } from "../samples/credentials.js";
import { isMarked, MARK, mapText, variablesOf, withoutMarks } from "../samples/marks.js";
import { isOpaque } from "../testing/credential-signs.js";
import { credentialNamed, credentialsIn, flagBefore, isRandom, namesUser, scriptsIn } from "./credential-finder.js";

/** One name and its value. With spaces or more settings after it, nobody can tell where the value ends. */
const ASSIGNMENT = /^(-{0,2}[A-Za-z][\w.-]*)(=)((?![^\s]*[;&,][\w. -]+=)[^\s;]+|[\w+.:-]+:\/\/\S+|[[{].*)$/s;
const HEADER = /^([A-Za-z][\w-]*)(: ?)((?!\/\/).+)$/s;
const JSON_VALUE = /(?<=^|[[{,]\s*)(?:"((?:[^"\\]|\\.)*)"(\s*:\s*))?(?:"((?:[^"\\]|\\.)*)"(?!\s*:)|(\d+))/g;

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}

/** As in "argument 3 (after --key)". The program is none of them. */
export function argumentPlace(argv: string[], index: number): string {
  const flag = flagBefore(argv, index);
  // A longer word that starts with a dash may be a value itself.
  const isTold = flag && /^(?:-[A-Za-z]|--[a-z-]+)$/.test(flag);
  return index === 0 ? "the command" : `argument ${index}${isTold ? ` (after ${flag})` : ""}`;
}

export class Hider {
  readonly credentials: Credentials;
  /** The credentials within longer values, each with the variable that holds it if redaction would not find it there. */
  readonly embedded = new Map<string, string | undefined>();

  constructor(prefix: string) {
    this.credentials = new Credentials(prefix);
  }

  take(role: string, text: string, about: string, isSecret = true): string {
    // In capitals, a digit does not end a word: NEO4J.
    const marked = this.credentials.take(/[a-z]/.test(role) ? role : role.toLowerCase(), text, about, isSecret);
    const variable = this.credentials.variables.get(variablesOf(marked)[0] ?? "");
    // Settings are in use, as a sample is not, so only the likes of `<your key>` and `xxx` are placeholders.
    if (variable && !isMarked(text) && /^[[{]|^<.*[":=]/s.test(text)) variable.value = text;
    return marked;
  }

  #repeatsIn(text: string): string[] {
    const secrets = [...this.credentials.variables.values()].flatMap(
      ({ value, isSecret }) => (isSecret && value) || [],
    );
    return [...secrets, ...this.embedded.keys()].filter(
      (secret) => isOpaque(secret, SHORTEST_REPEAT) && text.includes(secret),
    );
  }

  /** A text with a credential somewhere in it is one variable, in which redaction finds a password by its place. */
  whole(text: string, role: string, where: string): string {
    const found = [...credentialsIn(text.replace(/(?<=\ufdd0\w+):-[^\ufdd2]*/g, "")), ...this.#repeatsIn(text)];
    const spelled = found.flatMap((secret) => secret.split(/\ufdd0\w+\ufdd2/)).filter(Boolean);
    const read = new Set(found.flatMap(variablesOf));
    const hidden = mapText(text, (piece) => {
      const held = spelled.filter((secret) => piece.includes(secret));
      if (held.length === 0) return piece;
      const known = passwordsIn(piece).map(({ password }) => password);
      // Outside a script, a password may hold what ends a shell's word.
      const isKnown = (secret: string) =>
        known.some((one) => (role === "script" ? one === secret : one.includes(secret)));
      const unknown = held.filter((secret) => secret !== piece && !isKnown(secret));
      const about = piece === text ? `all of ${where}` : `the text beside the variables in ${where}`;
      const marked = this.take(role, piece, about, !held.every(isKnown));
      for (const secret of held)
        this.embedded.set(secret, unknown.includes(secret) ? variablesOf(marked)[0] : undefined);
      return marked;
    });
    return hidden.replace(MARK, (mark) =>
      read.has(variablesOf(mark)[0] as string) ? this.take(role, mark, where) : mark,
    );
  }

  #json(text: string, role: string, where: string): string {
    return text.replace(JSON_VALUE, (_, name?: string, colon?: string, inner?: string, digits?: string) => {
      const value = inner ?? (digits as string);
      const place = `${name !== undefined && /^[A-Za-z_-]{1,40}$/.test(name) ? `"${name}"` : "a value"} in ${where}`;
      const hidden = name === undefined ? this.#word(value, role, place) : this.named(name, value, place);
      const key = name === undefined ? "" : `"${this.whole(name, role, `a key in ${where}`)}"${colon}`;
      return key + (inner === undefined ? hidden : `"${hidden}"`);
    });
  }

  #word(text: string, role: string | undefined, where: string, hasUser = false): string {
    if (/^\s*[[{]/.test(text) && isJson(text)) return this.#json(text, role ?? "token", where);
    const [, name, sign, value = ""] = ASSIGNMENT.exec(text) ?? HEADER.exec(text) ?? [];
    const isNamed =
      name &&
      !isRandom(name) &&
      (sign === "=" ? !/^=+$/.test(value) : credentialNamed(name, value) && !/@/.test(value));
    if (isNamed) return name + sign + this.named(name, value, `${name} in ${where}`, hasUser);
    if (isRandom(text)) return this.take(role ?? "token", text, where);
    return this.whole(text, role ?? (/^\S*(?::\/\/|@)\S*$/.test(text) ? "url" : "argument"), where);
  }

  /** `where` tells the user which value it is. */
  named(name: string, value: string, where: string, hasUser = false): string {
    const found = credentialNamed(name, value, hasUser);
    if (!found) return this.#word(value, /^-.$/.test(name) ? undefined : name.replace(/^-+/, ""), where);
    const { lead, secret, role } = found;
    const about = lead.endsWith(":") ? `the password in ${where}` : lead ? `${where}, without "${lead.trim()}"` : where;
    return lead + this.take(role, secret, about);
  }

  #script(text: string, where: string): string {
    const [name] = variablesOf(text);
    if (name && withoutMarks(text) !== "")
      throw new Unsupported(
        `${where} is a script, which would run the value of ${name} as code. Pass ${name} under "env", and let the script read it, as a shell does with "$${name}"`,
      );
    return this.whole(text, "script", `${where}, a script`);
  }

  argv(argv: string[]): string[] {
    const [scripts, hasUser] = [scriptsIn(argv), namesUser(argv)];
    return argv.map((word, index) => {
      const [flag, where] = [flagBefore(argv, index), argumentPlace(argv, index)];
      if (index === 0) return /\s/.test(word) ? this.whole(word, "command", where) : word;
      if (scripts.includes(index)) return this.#script(word, `argument ${index}`);
      return flag ? this.named(flag, word, where, hasUser) : this.#word(word, undefined, where, hasUser);
    });
  }
}
