// Takes the credentials out of samples, and names the variables that stand for them.
import { spellsOutSecret, wordsOfName } from "../../runtime/core/environment.js";
import { claim, snakeCase } from "../importing/names.js";
import { isOpaque, namesCredential, namesCredentials } from "../testing/credential-signs.js";
import { namedValuesIn } from "../testing/named-values.js";
import { isMarked, mapText, replaceInputs, variableMark, variablesOf, withoutMarks } from "./marks.js";
import type { Input } from "./sample.js";

export interface SampleVariable {
  name: string;
  about: string;
  /** What the sample had in its place. It must be neither printed nor written to a definition. */
  value: string | undefined;
  isSecret: boolean;
}

/** Tokens that tell what they are wherever they stand, and the secret ends of webhook addresses. */
const TOKEN = new RegExp(
  [
    String.raw`(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`,
    String.raw`(?<![\w-])(?:[sr]k_(?:live|test)_|sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza|ya29\.|hf_)(?=[\w-]{0,200}[A-Z\d])[\w-]{20,}`,
    "-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]{0,20000}-----END [A-Z ]{0,20}PRIVATE KEY-----",
    String.raw`(?<=;(?:jsessionid|JSESSIONID)=)[\w.!-]+`,
    String.raw`(?<=/bot)\d{5,}:[\w-]{20,}`,
    String.raw`(?<=^/services/)T\w+/B\w+/\w+`,
    String.raw`(?<=/webhooks/\d{1,30}/)[\w-]{30,}`,
    String.raw`(?<=://[^\s/:@]{0,200}:)[^\s/@]+(?=@)`,
  ].join("|"),
  "g",
);
const SHORT_NAME = /^_(?:X_)?(?:AUTH|AUTHENTICATION|APP_?ID|PW|PIN|CVC|CVV)_$|_(?:CSRF|XSRF)_$/;
const DOUBTFUL_NAME = /_(?:KEY|AUTH|SESSION|SIGNATURE|HMAC|CODE|ASSERTION|VERIFIER|TICKET)_$/;
const NO_KEY = /_(?:IDEMPOTENCY|PUBLIC|PARTITION|SORT|ROW|CACHE|OBJECT|ROUTING|PROJECT|ISSUE)_KEY_$/;
const STAND_IN = /^(?:<.*>|\{.*\}|\[.*\]|\.{3}|\*+|x{3,}|(?:your|my)[_ -].*(?:key|token|secret|password|here))$/i;
/** A shorter credential could be part of another value by chance. */
export const SHORTEST_REPEAT = 8;

export function isCredential(name: string, value: string, place: string): boolean {
  if (/^(?:|true|false|null)$/.test(value)) return false;
  const words = wordsOfName(name);
  if (namesCredential(name) || (namesCredentials(name) && isOpaque(value, 12))) return true;
  if (SHORT_NAME.test(words)) return !/APP_?ID/.test(words) || (place === "query" && !/^\d+$/.test(value));
  if (!DOUBTFUL_NAME.test(words) || NO_KEY.test(words)) return false;
  const isKey =
    words.endsWith("_KEY_") &&
    (STAND_IN.test(value) || isMarked(value) || (place === "query" && /^[\w+/=-]{6,}$/.test(value)));
  return place === "header" ? !words.endsWith("_CODE_") : isKey || (isOpaque(value, 12) && !/\.\w{2,4}$/.test(value));
}

/** As a script writes an object, or as cmd leaves JSON whose quotes were not escaped: `{token: abc}`. */
function bareFieldsIn(text: string): ReturnType<typeof namedValuesIn> {
  return Array.from(text.matchAll(/(?<=[{,] ?)([\w-]{1,80}): ?([^\s"',{}[\]()$]+)(?= ?[,}])/dg), (match) => ({
    name: match[1] as string,
    value: match[2] as string,
    span: match.indices?.[2] as [number, number],
  }));
}

export class Credentials {
  readonly variables: Map<string, SampleVariable>;
  readonly #byOwner: Map<string, SampleVariable>;
  readonly #taken: Set<string>;

  constructor(
    readonly prefix: string,
    readonly inputOf: (label: string) => Input | undefined = () => undefined,
    shared?: Credentials,
  ) {
    this.variables = shared?.variables ?? new Map();
    this.#byOwner = shared ? shared.#byOwner : new Map();
    this.#taken = shared ? shared.#taken : new Set();
  }

  /** The same variables, for a sample that has inputs of its own. */
  seeing(inputOf: Credentials["inputOf"]): Credentials {
    return new Credentials(this.prefix, inputOf, this);
  }

  /** A variable that the sample names itself. */
  adopt(name: string, about: string, value?: string): void {
    this.#taken.add(name.toLowerCase());
    this.variables.set(name, { name, about, value, isSecret: namesCredential(name) });
  }

  #variable(owner: string, role: string, facts: Omit<SampleVariable, "name">): SampleVariable {
    let variable = this.#byOwner.get(owner);
    if (!variable) {
      const own = snakeCase(role).replace(/^x_/, "") || "value";
      const name = claim(this.#taken, own.startsWith(`${this.prefix}_`) ? own : `${this.prefix}_${own}`).toUpperCase();
      variable = { name, ...facts };
      this.#byOwner.set(owner, variable);
      this.variables.set(name, variable);
    }
    variable.isSecret ||= facts.isSecret;
    return variable;
  }

  isSecretInput(label: string): boolean {
    const { value = "", isSecret } = this.inputOf(label) ?? {};
    const isKnown = this.#byOwner.get(`input ${label} ${value}`)?.isSecret;
    return isSecret || isKnown || isCredential(label, value || "?", "body") || withoutCredentials(value) !== value;
  }

  /** An input as a variable. One that is no secret falls back on the value that it had. */
  setting(label: string, isCredential = false): string {
    const value = this.inputOf(label)?.value || undefined;
    const isSecret = isCredential || this.isSecretInput(label);
    const variable = this.#variable(`input ${label} ${value ?? ""}`, label, {
      about: `in place of ${label}`,
      value,
      isSecret,
    });
    const hasFallback = !variable.isSecret && value !== undefined && !/[{}\n]/.test(value);
    return variableMark(hasFallback ? `${variable.name}:-${value}` : variable.name);
  }

  /** What stands for a credential. Text beside a variable is kept only if it cannot be a part of the credential. */
  take(role: string, text: string, about: string, isSecret = true): string {
    const named = (value: string) =>
      variableMark(
        this.#variable(`${role} ${value}`, role, { about, isSecret, value: STAND_IN.test(value) ? undefined : value })
          .name,
      );
    if (!isMarked(text)) return named(text);
    const filled = replaceInputs(text, (label) => this.setting(label, isSecret));
    // What a secret falls back on is a secret too.
    const marked = !isSecret
      ? filled
      : filled.replace(/\ufdd0(\w+):-([^\ufdd2]+)\ufdd2/g, (_, name: string, value: string) => {
          this.adopt(name, about, value);
          return variableMark(name);
        });
    for (const name of variablesOf(marked)) {
      const variable = this.variables.get(name);
      if (variable) variable.isSecret ||= isSecret;
    }
    const isFrame = (piece: string) => /^(?:\W*|\W*[\w-]+=|\/token)$/.test(piece);
    return mapText(marked, (piece) => (isFrame(piece) ? piece : named(piece)));
  }

  /** A named value, with variables for the credential that it is or for those that it holds. */
  inField(name: string, value: string, place: string): string {
    if (!isCredential(name, value, place)) return this.within(value, /^\s*[[{<]|^\S*$/.test(withoutMarks(value)));
    const about = `sent as the ${place === "header" ? place : `${place} field`} ${name}`;
    const [, scheme = "", rest = value] =
      (place === "header" && /^((?:[A-Za-z-]{2,19}|AWS4[\w-]*|OAuth2) +)(\S.*)$/s.exec(value)) || [];
    return /authorization$/i.test(name) || /^(?:bearer|token|basic) /i.test(scheme)
      ? scheme + this.take(name, rest, scheme ? `${about}, after "${scheme.trim()}"` : about)
      : this.take(name, value, about);
  }

  /** Text, with variables for the credentials in it. In prose, a word before a colon is no name. */
  within(text: string, hasNames = true): string {
    let [kept, read] = ["", 0];
    const named = hasNames
      ? [...namedValuesIn(text), ...bareFieldsIn(text)].toSorted((a, b) => a.span[0] - b.span[0])
      : [];
    for (const { name, value, span } of named) {
      if (span[0] < read || /^\$\w+\W*$|^[A-Z]\w*!$/.test(value) || !isCredential(name, value, "body")) continue;
      kept += text.slice(read, span[0]) + this.take(name, text.slice(...span), `sent as ${name}, within longer text`);
      read = span[1];
    }
    let marked = mapText(kept + text.slice(read), (piece) =>
      piece.replace(TOKEN, (token) => this.#repeatOf(token) ?? this.take("token", token, "a token in the request")),
    );
    for (const { name, value = "", isSecret } of this.variables.values())
      if (isSecret && value.length >= SHORTEST_REPEAT && marked.includes(value) && isOpaque(value, SHORTEST_REPEAT))
        marked = mapText(marked, (piece) => piece.replaceAll(value, variableMark(name)));
    return marked;
  }

  #repeatOf(token: string): string | undefined {
    const known = [...this.variables.values()].find(({ value, isSecret }) => isSecret && value === token);
    return known && variableMark(known.name);
  }

  /** The secrets that a definition reads, and that the compiler would not know by their names. */
  unnamedSecretsIn(definition: string): string[] {
    const read = new Set([...definition.matchAll(/\$\{(\w+)/g)].map(([, name]) => name as string));
    return [...read].filter((name) => this.variables.get(name)?.isSecret && !spellsOutSecret(name));
  }
}

/** For prose, which may show a call with its key. */
export function withoutCredentials(text: string): string {
  return text
    .replace(TOKEN, "...")
    .replace(/(?<=\b(?:Bearer|Basic) )(?=\S{0,200}\d)[\w.~+/=-]{12,}/g, "...")
    .replace(/(?<![\w-])([\w-]{1,80})(["'`]? ?[:=] ?["'`]?)([\w~+/=%-]{6,})/g, (found, name, sign, value) =>
      /\d/.test(value) && isCredential(name, value, "query") ? `${name}${sign}...` : found,
    );
}
