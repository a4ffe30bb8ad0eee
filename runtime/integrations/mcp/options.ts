import { isRecord } from "../../core/json/value.js";
import { suggest } from "../../core/names.js";
import { isRedisUrl, REDIS_URL_FORM } from "../../redis/address.js";
import type { HandlerOptions, HttpOptions, ServeOptions } from "./api.js";
import { ADDRESS_FORM, isOAuthAddress } from "./oauth/addresses.js";

type Rule = [accepts: (value: unknown) => boolean, expected: string];

const isText = (value: unknown) => typeof value === "string" && value !== "";
const isToken = (value: unknown) => typeof value === "string" && /^[!-~]+$/.test(value);
const isFunction = (value: unknown) => typeof value === "function";
const TEXT: Rule = [isText, "text"];
const FUNCTION: Rule = [isFunction, "a function"];

export const SERVE_RULES: Record<keyof ServeOptions, Rule> = {
  name: TEXT,
  version: TEXT,
  approver: [(value) => value === "client" || value === "registry", '"client" or "registry"'],
  graceMs: [(value) => typeof value === "number" && value >= 0, "a number of milliseconds"],
  onCall: FUNCTION,
  onError: FUNCTION,
};

function areTokens(value: unknown): boolean {
  const tokens = isRecord(value) ? Object.values(value) : [];
  return tokens.length > 0 && tokens.every(isToken) && new Set(tokens).size === tokens.length;
}

const isScope = (value: unknown) => typeof value === "string" && /^[!#-[\]-~]+$/.test(value);

export const HANDLER_RULES: Record<keyof HandlerOptions, Rule> = {
  ...SERVE_RULES,
  issuer: [isOAuthAddress, ADDRESS_FORM],
  audience: [isOAuthAddress, ADDRESS_FORM],
  scopes: [(value) => Array.isArray(value) && value.every(isScope), "a list of scopes, each without spaces or quotes"],
  tokens: [
    (value) => isFunction(value) || areTokens(value),
    "a function, or an object that gives each caller a different token of visible ASCII characters",
  ],
  allowedHosts: [(value) => Array.isArray(value) && value.every(isText), "a list of host names"],
  maxBodyBytes: [(value) => typeof value === "number" && value > 0, "a number of bytes above 0"],
  redis: [isRedisUrl, REDIS_URL_FORM],
};

export const HTTP_RULES: Record<keyof HttpOptions, Rule> = {
  ...HANDLER_RULES,
  port: [Number.isInteger, "a port number"],
  host: TEXT,
};

export function checkHttpOptions(options: HandlerOptions, rules: Record<string, Rule>): void {
  checkServerOptions(options, rules);
  if (!options.issuer !== !options.audience) throw new TypeError("The options issuer and audience need each other.");
  if (options.scopes && !options.issuer) throw new TypeError("The option scopes applies only with issuer.");
}

/** A misspelt `tokens` would leave the server open, so unknown options are refused. */
export function checkServerOptions(options: unknown, rules: Record<string, Rule>): void {
  if (!isRecord(options)) throw new TypeError("The options must be an object.");
  for (const [name, value] of Object.entries(options)) {
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (!rule) throw new TypeError(`Unknown option "${name}". ${suggest(name, Object.keys(rules), "options")}`);
    if (value !== undefined && !rule[0](value)) throw new TypeError(`The option ${name} must be ${rule[1]}.`);
  }
}
