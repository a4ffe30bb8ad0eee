import type { Environment } from "./api.js";

const SECRET_WORDS =
  /_(TOKEN|SECRET|PASSWORD|CREDENTIAL|WEBHOOK|APIKEY|API_KEY|ACCESS_KEY|PRIVATE_KEY|SERVICE_KEY)_|_(SECRETS|CREDENTIALS)_/;
/** `PWD` alone is the working directory, and `PASS` within a name is mostly the verb. */
const JOINED_OR_SHORT_WORDS =
  /(PASSWORD|PASSWD|PASSPHRASE)\d*_|(TOKEN|SECRET|(API|ACCESS|PRIVATE|SECRET)KEY|_(DB|PG|SSH|SMTP)?PASS|._(PWD|PW|PAT)|_REDISCLI_AUTH)_?\d*_$/;
const FACT_WORDS =
  /_(TTL|LIFETIME|TIMEOUT|EXPIRY|EXPIRES|EXPIRATION|AT|IN|SECONDS|MS|LENGTH|LIMIT|COUNT|TYPE|METHOD|MODE|POLICY|ALGORITHM|ENABLED|HEADER|NAME|FILE|DIR|STORE|HELPER|PROVIDER|ISSUER|AUDIENCE|SCOPES?)_$/;

/** A variable's value, or undefined if it is unset, empty, or a `${NAME}` that a launcher left unexpanded. */
export function readVariable(env: Environment, name: string): string | undefined {
  const value: unknown = env[name];
  if (typeof value !== "string")
    return typeof value === "number" || typeof value === "boolean" ? `${value}` : undefined;
  return value === "" || (value[0] === "$" && value === `\${${name}}`) ? undefined : value;
}

export function missingVariables(env: Environment, names: readonly string[] | undefined): string[] {
  return names?.filter((name) => readVariable(env, name) === undefined) ?? [];
}

/** `botToken`, `api-key` and `DB_PASS` as `_BOT_TOKEN_`, `_API_KEY_` and `_DB_PASS_`. */
export function wordsOfName(name: string): string {
  return `_${name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/[^A-Za-z0-9]+/g, "_")}_`.toUpperCase();
}

/** The name has a word such as `TOKEN` or `PASSWORD` in full and on its own, which leaves no doubt. */
export function spellsOutSecret(name: string): boolean {
  return SECRET_WORDS.test(wordsOfName(name));
}

export function hasSecretName(name: string): boolean {
  const words = wordsOfName(name);
  return SECRET_WORDS.test(words) || JOINED_OR_SHORT_WORDS.test(words);
}

/** The name is that of a fact about a secret, as `ACCESS_TOKEN_TTL` and `PASSWORD_FILE` are. */
export function describesSecret(name: string): boolean {
  return FACT_WORDS.test(wordsOfName(name));
}
