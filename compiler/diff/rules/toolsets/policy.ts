import { posix } from "node:path";
import type { Policy } from "../../../../runtime/core/api.js";
import { canonicalDomain, isUnderDomain } from "../../../../runtime/core/domains.js";
import { type Fields, sameJson } from "../../../../runtime/core/json/value.js";
import { describeBytes, describeDuration, parseBytes, parseMilliseconds } from "../../../../runtime/core/quantities.js";
import { type LocalSettings, localSettings } from "../../../../runtime/local/settings.js";
import type { Group } from "../../basis/finding.js";
import { trace } from "../../basis/places.js";
import { union, without } from "../../basis/sets.js";
import type { Sides } from "../../basis/side.js";
import { describeChange, quote, showValue } from "../../basis/wording.js";
import type { Comparison } from "../comparison.js";

type Section = "web" | "filesystem" | "code_execution";
type PolicyKey =
  | Exclude<keyof Policy, Section>
  | { [Name in Section]: `${Name}.${keyof NonNullable<Policy[Name]> & string}` }[Section];

/** A policy, with the defaults filled in. */
type Settings = LocalSettings & NonNullable<Policy["web"]>;

interface PolicyRule {
  isWider(before: Settings, after: Settings): boolean;
  /** Its value when it is not stated. */
  standard?: unknown;
  /** The stated value in one spelling. */
  read?(stated: unknown): unknown;
  show?(value: never): string;
}

type List = readonly string[] | undefined;

const ISOLATION: Record<LocalSettings["sandboxType"], number> = { bubblewrap: 2, docker: 2, subprocess: 1, none: 0 };

const plainPath = (path: string) => posix.normalize(path).replace(/(?<=.)\/$/, "");

export function isUnderPath(inner: string, outer: string): boolean {
  const [path, folder] = [plainPath(inner), plainPath(outer)];
  if (folder === "/" || path === folder) return true;
  const rest = folder === "." ? path : path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : "..";
  return !/^(?:\.\.(?:\/|$)|[/~])/.test(rest);
}

/** Naming a protected file exactly opens it, although its folder was allowed already. */
const mayBeProtected = (path: string) =>
  /(?:^|\/)(?:\.[^./]|definitions|generated|toolsets\.ya?ml)|\.(?:pem|key)$/.test(plainPath(path));
export const isUnderHost = (inner: string, outer: string) =>
  isUnderDomain(canonicalDomain(inner) ?? inner, canonicalDomain(outer) ?? outer);
const exceeds = (items: List, bounds: List, isUnder: (inner: string, outer: string) => boolean) =>
  without(items, bounds).some((item) => !bounds?.some((bound) => isUnder(item, bound)));

const raised =
  (field: keyof Settings, unset = Infinity): PolicyRule["isWider"] =>
  (before, after) =>
    Number(after[field] ?? unset) > Number(before[field] ?? unset);
const bytes = { read: parseBytes, show: describeBytes };

const paths = { read: (stated: unknown) => (stated as string[]).map(plainPath) };
const STANDARD = localSettings({}, ".");

const RULES: Record<PolicyKey, PolicyRule> = {
  "web.rate_limit": { isWider: raised("rate_limit") },
  "web.blocked_domains": {
    isWider: (before, after) => exceeds(before.blocked_domains, after.blocked_domains, isUnderHost),
  },
  "web.allowed_domains": {
    isWider: ({ allowed_domains: was }, { allowed_domains: is }) =>
      was !== undefined && (!is || exceeds(is, was, isUnderHost)),
  },
  "web.user_agent": { isWider: () => false },
  "web.allow_private_hosts": { isWider: raised("allow_private_hosts", 0), standard: false },
  "web.max_connections": { isWider: raised("max_connections", 256), standard: 256 },
  "filesystem.allowed_paths": {
    ...paths,
    standard: STANDARD.allowedPaths,
    isWider: (before, after) =>
      exceeds(after.allowedPaths, before.allowedPaths, (inner, outer) =>
        mayBeProtected(inner) ? plainPath(inner) === plainPath(outer) : isUnderPath(inner, outer),
      ),
  },
  "filesystem.denied_paths": {
    ...paths,
    isWider: (before, after) => exceeds(before.deniedPaths, after.deniedPaths, isUnderPath),
  },
  "filesystem.allow_delete": { isWider: raised("allowDelete"), standard: STANDARD.allowDelete },
  "filesystem.max_file_size": { isWider: raised("maxFileBytes"), standard: STANDARD.maxFileBytes, ...bytes },
  sandbox: { isWider: (before, after) => before.sandboxesAll && !after.sandboxesAll, standard: STANDARD.sandboxesAll },
  sandbox_type: {
    isWider: (before, after) => ISOLATION[after.sandboxType] < ISOLATION[before.sandboxType],
    standard: STANDARD.sandboxType,
  },
  sandbox_image: { isWider: (_, after) => after.image !== undefined },
  "code_execution.max_time": {
    isWider: raised("maxTimeMs"),
    standard: STANDARD.maxTimeMs,
    read: parseMilliseconds,
    show: describeDuration,
  },
  "code_execution.max_memory": { isWider: raised("maxMemoryBytes"), standard: STANDARD.maxMemoryBytes, ...bytes },
  "code_execution.allowed_languages": {
    isWider: ({ languages: was }, { languages: is }) => was !== undefined && (!is || without(is, was).length > 0),
  },
  "code_execution.network_access": { isWider: raised("network"), standard: STANDARD.network },
};

function describeLists(what: string, was: string[], is: string[]): string {
  const [gained, lost] = [without(is, was), without(was, is)];
  const parts = [
    gained.length > 0 && `adds ${showValue(gained)} to`,
    lost.length > 0 && `removes ${showValue(lost)} from`,
  ];
  return `${parts.filter(Boolean).join(" and ")} ${what}`;
}

export function policyPlace({ before, after }: Sides, ...paths: string[][]) {
  const spellings = paths.flatMap((path) => [
    ["policy", ...path],
    ["tools", ...path],
  ]);
  const { changed, removed, stated } = trace([[before.compiled.layoutSource, after.compiled.layoutSource]], spellings);
  return changed ?? removed ?? stated;
}

export function comparePolicy(comparison: Comparison): void {
  const [before, after] = [comparison.before.layout.policy ?? {}, comparison.after.layout.policy ?? {}];
  const tell = (group: Group, sentence: string, path: string[]) =>
    comparison.add({ group, say: () => sentence, place: policyPlace(comparison, path) });
  const [olds, news] = [before, after].map((policy) => ({ ...policy.web, ...localSettings(policy, ".") })) as [
    Settings,
    Settings,
  ];
  for (const [key, { isWider, read, standard, show = showValue }] of Object.entries(RULES)) {
    const path = key.split(".");
    const [was, is] = [before, after].map((policy) => {
      const stated = path.reduce<unknown>((section, name) => (section as Fields | undefined)?.[name], policy);
      const value = stated !== undefined && read ? read(stated) : stated;
      return Array.isArray(value) ? union(value) : value;
    });
    if (sameJson(was ?? standard, is ?? standard)) continue;
    const change =
      Array.isArray(was) && Array.isArray(is)
        ? describeLists(quote(key), was, is)
        : describeChange(quote(key), was, is, show);
    if (isWider(olds, news)) tell("authority", `the policy is wider: it ${change}`, path);
    else tell("other", `the policy ${change}`, path);
  }
}
