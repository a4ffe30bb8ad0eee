import type { Tool } from "../catalog/tool.js";
import type { Environment } from "../core/api.js";
import { BoundedCache } from "../core/bounded-cache.js";
import { base64Of, fromBase64, utf8Of } from "../core/bytes.js";
import { describesSecret, hasSecretName, readVariable } from "../core/environment.js";
import { type Fields, setOwn } from "../core/json/value.js";
import { textOf } from "../core/text.js";
import { mayHoldPassword } from "../result/embedded-passwords.js";
import { REDACTED } from "../result/redaction.js";
import { partsOf, SHORTEST_SECRET, type ValueKind } from "../result/secret-parts.js";
import { SecretSearch } from "../result/secret-search.js";
import type { SecretSpellings } from "../result/secret-spellings.js";
import type { Host, Resource } from "./host.js";

const BASE64_TEXT = /^[\w+/\r\n-]+={0,2}\s*$/;
const BASE64_RUN = /[\w+/-]{12,}={0,2}/g;
/** Of each kind. A value that is not remembered costs a few microseconds more. */
const MOST_REMEMBERED_VALUES = 1_024;

/** Of one environment. Older tokens are dead, and each one makes redaction slower. */
const MOST_REMEMBERED_TOKENS = 16;

/** Variables that a tool declares are read at every call. The others may be this old, for a kind that `isBrief`. */
const LOOK_MS = 100;

interface Look {
  tool: Tool;
  until: number;
  found: [value: string, kind: ValueKind][];
}

/** What a registry's calls have worked out about their secrets. */
class Redactors {
  /** Tokens obtained at run time, by the environment whose credentials got them. */
  readonly obtained = new WeakMap<Environment, string[]>();
  readonly looks = new WeakMap<Environment, Look>();
  readonly #parts: Partial<Record<ValueKind, BoundedCache<string, SecretSpellings[]>>> = {};
  readonly #kindByName = new BoundedCache<string, ValueKind>(4_096);
  #last = new SecretSearch([]);

  partsOf(value: string, kind: ValueKind): SecretSpellings[] {
    this.#parts[kind] ??= new BoundedCache(MOST_REMEMBERED_VALUES);
    return this.#parts[kind].obtain(value, () => partsOf(value, kind));
  }

  /** For a variable that no tool uses, of which only the name is known. */
  kindOf(name: string): ValueKind {
    return this.#kindByName.obtain(name, () =>
      hasSecretName(name) ? (describesSecret(name) ? "unusedFact" : "unusedSecret") : "unusedSetting",
    );
  }

  searchFor(secrets: readonly SecretSpellings[]): SecretSearch {
    const known = this.#last.secrets;
    if (known.length !== secrets.length || known.some((secret, index) => secret !== secrets[index]))
      this.#last = new SecretSearch(secrets);
    return this.#last;
  }
}

const REDACTORS: Resource<Redactors> = { open: () => new Redactors() };

/** A registry or a view. */
export interface Environs {
  host: Host;
  env: Environment;
}

/** The secrets that one call could meet: those of every tool, as one API may well echo another's. */
export class Secrets {
  readonly #scope: Environs;
  readonly #redactors: Redactors;
  readonly #parts = new Set<SecretSpellings>();
  #search: SecretSearch | undefined;
  #lastRead: { tool: Tool | undefined; values: Environment } | undefined;

  constructor(scope: Environs, tool?: Tool) {
    this.#scope = scope;
    this.#redactors = scope.host.resource(REDACTORS);
    this.include(tool);
  }

  /** Adds what a call of this tool could meet. Read now, as a variable may be rotated while the call runs. */
  include(tool: Tool | undefined): void {
    const { env, host } = this.#scope;
    this.#lastRead = { tool, values: this.#read(env, tool) };
    if (env !== host.env) this.#read(host.env, tool);
  }

  /** The values that `include` has just read for this tool, since `process.env` is slow to read again. */
  variablesOf(tool: Tool): Environment {
    return this.#lastRead?.tool === tool ? this.#lastRead.values : this.#scope.env;
  }

  #read(env: Environment, tool: Tool | undefined): Environment {
    const { host } = this.#scope;
    const redactors = this.#redactors;
    const { secrets, settings } = host.catalog.variablesMetBy(tool);
    const values: Record<string, string | undefined> = {};
    const read = (name: string) => {
      const value = readVariable(env, name);
      setOwn(values, name, value);
      return value;
    };
    const reachesMachine = tool?.executions.some((execution) => host.kindOf(execution).reachesMachine) ?? false;
    // A program may print some lines of a key's file.
    const files = host.catalog.keys.length > 0 ? host.part("keyFiles").read({ host, env }, reachesMachine) : undefined;
    if (files) for (const key of files.secrets) this.add(key);
    for (const name of secrets) this.#add(read(name), files?.paths.includes(name) ? "setting" : "secret");
    for (const name of settings) this.#add(read(name), "setting");
    for (const token of redactors.obtained.get(env) ?? []) this.add(token);
    if (tool && reachesMachine)
      for (const [value, kind] of this.#undeclared(env, tool, secrets)) this.#add(value, kind);
    return values;
  }

  /** The values of the other variables that may be secret or hold a password. */
  #undeclared(env: Environment, tool: Tool, declared: ReadonlySet<string>): Look["found"] {
    const { host } = this.#scope;
    const redactors = this.#redactors;
    const [last, now] = [redactors.looks.get(env), host.clock.now()];
    if (last?.tool === tool && now < last.until) return last.found;
    const found: Look["found"] = [];
    for (const name of Object.keys(env)) {
      const value = declared.has(name) ? undefined : readVariable(env, name);
      const kind = tool.public?.includes(name) ? "unusedSetting" : redactors.kindOf(name);
      if (value && (kind !== "unusedSetting" || mayHoldPassword(value))) found.push([value, kind]);
    }
    if (tool.executions.every((execution) => host.kindOf(execution).isBrief))
      redactors.looks.set(env, { tool, until: now + LOOK_MS, found });
    return found;
  }

  get isEmpty(): boolean {
    return this.#parts.size === 0;
  }

  add(value: string | undefined): void {
    this.#add(value, "secret");
  }

  /** Adds a token that was obtained at run time, for this call and for later ones with the same environment. */
  remember(token: string | undefined): void {
    if (!token) return;
    this.add(token);
    const { obtained } = this.#redactors;
    const known = obtained.get(this.#scope.env) ?? [];
    if (!known.includes(token)) obtained.set(this.#scope.env, [...known, token].slice(-MOST_REMEMBERED_TOKENS));
  }

  forget(isHarmless: (secret: string) => boolean): void {
    for (const part of this.#parts) if (!part.surroundings && isHarmless(part.secret)) this.#parts.delete(part);
    this.#search = undefined;
  }

  #add(value: string | undefined, kind: ValueKind): void {
    if (value === undefined || value.length < SHORTEST_SECRET) return;
    if ((kind === "setting" || kind === "unusedSetting") && !mayHoldPassword(value)) return;
    const { size } = this.#parts;
    for (const part of this.#redactors.partsOf(value, kind)) this.#parts.add(part);
    if (this.#parts.size > size) this.#search = undefined;
  }

  #searchIn(text: string): SecretSearch | undefined {
    if (this.#parts.size === 0 || text.length < SHORTEST_SECRET) return undefined;
    this.#search ??= this.#redactors.searchFor([...this.#parts]);
    return this.#search;
  }

  /** Works on plain text and on JSON text alike. */
  occurIn(text: string): boolean {
    return this.#searchIn(text)?.occursIn(text) ?? false;
  }

  redactText(text: string): string {
    return this.#searchIn(text)?.replace(text, REDACTED) ?? text;
  }

  /** Redacts what base64 in the text stands for, so that it can still be decoded. Other forms are left. */
  redactWithinBase64(text: string): string {
    if (!this.occurIn(text)) return text;
    const redact = (encoded: string) => {
      const decoded = textOf(fromBase64(encoded));
      return this.occurIn(decoded) ? base64Of(utf8Of(this.redactText(decoded))) : encoded;
    };
    return BASE64_TEXT.test(text) ? redact(text) : text.replace(BASE64_RUN, redact);
  }

  /** For text that was cut short. Its end could be the start of a secret, so that is dropped too. */
  redactCut(text: string): string {
    const longest = [...this.#parts].reduce((most, { length }) => Math.max(most, length), 0);
    const redacted = this.redactText(text);
    // Percent-encoding makes three characters of one.
    return redacted.slice(0, Math.max(0, redacted.length - 3 * longest));
  }

  /** Redacts value by value, since replacing within JSON text could break an escape or a number. */
  redactData(data: unknown): unknown {
    if (typeof data === "string") return this.redactText(data);
    if (typeof data === "number") return this.occurIn(String(data)) ? REDACTED : data;
    if (typeof data !== "object" || data === null) return data;
    if (Array.isArray(data)) return data.map((item) => this.redactData(item));
    const redacted: Fields = {};
    for (const [key, field] of Object.entries(data)) setOwn(redacted, this.redactText(key), this.redactData(field));
    return redacted;
  }
}
