import type { Policy, RegistryOptions, ViewOptions } from "../core/api.js";
import { canonicalDomain } from "../core/domains.js";
import { isRecord } from "../core/json/value.js";
import { suggest } from "../core/names.js";
import { parseBytes, parseMilliseconds } from "../core/quantities.js";
import { isPlainPath } from "../local/settings.js";
import { IS_WEB } from "../platform/process.js";
import { isRedisUrl, REDIS_URL_FORM } from "../redis/address.js";

type Rule = [accepts: (value: unknown) => boolean, expected: string];

/** The selection checks these itself, as it knows the valid names. */
const NAMES: Rule = [() => true, "a list of names"];
const OBJECT: Rule = [isRecord, "an object"];
const FUNCTION: Rule = [(value) => typeof value === "function", "a function"];
const FLAG: Rule = [(value) => typeof value === "boolean", "true or false"];
const COUNT: Rule = [(value) => Number.isInteger(value) && (value as number) > 0, "a whole number above 0"];
const TEXTS: Rule = [
  (value) => Array.isArray(value) && value.every((item) => typeof item === "string"),
  "a list of strings",
];
const PATHS: Rule = [
  (value) => TEXTS[0](value) && (value as string[]).every(isPlainPath),
  "a list of paths, with no patterns or variables",
];
const SIZE: Rule = [(value) => Boolean(parseBytes(value)), "bytes, or a size such as 10MB"];
const FUNCTIONS: Rule = [
  (value) => isRecord(value) && Object.values(value).every(FUNCTION[0]),
  "an object of functions, by tool name",
];

const VIEW_RULES: Record<keyof ViewOptions, Rule> = {
  env: OBJECT,
  context: OBJECT,
  enabledToolsets: NAMES,
  disabledToolsets: NAMES,
  disabledTools: NAMES,
  platform: [(value) => typeof value === "string", "a name"],
};

const REGISTRY_RULES: Record<keyof RegistryOptions, Rule> = {
  ...VIEW_RULES,
  external: OBJECT,
  checks: FUNCTIONS,
  checkTtlMs: [(value) => typeof value === "number" && value >= 0, "a number of milliseconds"],
  overrides: FUNCTIONS,
  onWarning: FUNCTION,
  onTrace: FUNCTION,
  approve: FUNCTION,
  onToken: FUNCTION,
  tokenStore: [
    (value) => isRecord(value) && [value.get, value.set, value.lock].every(FUNCTION[0]),
    "an object with the functions get, set and lock",
  ],
  policy: OBJECT,
  redis: [isRedisUrl, REDIS_URL_FORM],
  cwd: [(value) => typeof value === "string", "a folder's path"],
  timeoutMs: [(value) => typeof value === "number" && value > 0, "a number of milliseconds above 0"],
  maxConnections: COUNT,
  dispatcher: [(value) => isRecord(value) && typeof value.dispatch === "function", "an undici dispatcher"],
  fetch: FUNCTION,
  allowUncheckedHosts: FLAG,
  allowUnboundedWork: FLAG,
};

const DOMAINS: Rule = [
  (value) => Array.isArray(value) && value.every((domain) => typeof domain === "string" && canonicalDomain(domain)),
  "a list of domains such as example.com",
];

const WEB_RULES: Record<keyof NonNullable<Policy["web"]>, Rule> = {
  rate_limit: [(value) => typeof value === "number" && value > 0, "a number of requests a minute above 0"],
  blocked_domains: DOMAINS,
  allowed_domains: DOMAINS,
  user_agent: [(value) => typeof value === "string" && /^[ -~]+$/.test(value), "one line of ASCII text"],
  allow_private_hosts: FLAG,
  max_connections: COUNT,
};

const POLICY_RULES: Record<keyof Policy, Rule> = {
  web: OBJECT,
  filesystem: OBJECT,
  sandbox: FLAG,
  sandbox_type: [
    (value) => /^(?:bubblewrap|docker|subprocess|none)$/.test(String(value)),
    "bubblewrap, docker, subprocess or none",
  ],
  sandbox_image: [(value) => typeof value === "string" && /^\w\S*$/.test(value), "an image's name"],
  code_execution: OBJECT,
};

const FILESYSTEM_RULES: Record<keyof NonNullable<Policy["filesystem"]>, Rule> = {
  allowed_paths: PATHS,
  denied_paths: PATHS,
  allow_delete: FLAG,
  max_file_size: SIZE,
};

const CODE_RULES: Record<keyof NonNullable<Policy["code_execution"]>, Rule> = {
  max_time: [(value) => Boolean(parseMilliseconds(value)), "seconds, or a duration such as 2m"],
  max_memory: SIZE,
  allowed_languages: TEXTS,
  network_access: FLAG,
};

/** A misspelt `disabledTools` would silently offer everything, so unknown options are refused. */
function checkOptions(options: unknown, rules: Record<string, Rule>): void {
  if (!isRecord(options)) throw new TypeError("The options must be an object.");
  for (const [name, value] of Object.entries(options)) {
    const rule = Object.hasOwn(rules, name) ? rules[name] : undefined;
    if (!rule) throw new TypeError(`Unknown option "${name}". ${suggest(name, Object.keys(rules), "options")}`);
    if (value != null && !rule[0](value)) throw new TypeError(`The option ${name} must be ${rule[1]}.`);
  }
}

export function checkRegistryOptions(options: RegistryOptions): void {
  checkOptions(options, REGISTRY_RULES);
  if (options.fetch && options.dispatcher) throw new TypeError("Give the option fetch or dispatcher, not both.");
  if (options.redis && IS_WEB)
    throw new TypeError(
      "The option redis needs sockets, which the web platform does not have. To share tokens, give a tokenStore.",
    );
  checkOptions(options.policy ?? {}, POLICY_RULES);
  checkOptions(options.policy?.filesystem ?? {}, FILESYSTEM_RULES);
  checkOptions(options.policy?.code_execution ?? {}, CODE_RULES);
  checkOptions(options.policy?.web ?? {}, WEB_RULES);
}

export const checkViewOptions = (options: ViewOptions): void => checkOptions(options, VIEW_RULES);
