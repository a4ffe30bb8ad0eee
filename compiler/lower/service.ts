// Merges services and a tool's own settings. Each value keeps its place, so a diagnostic points to the file that has it.

import {
  entriesOf,
  entryOf,
  field,
  flagOf,
  isNull,
  itemsOf,
  type Mapping,
  type Node,
  namesOf,
  textOf,
} from "../source/nodes.js";
import type { Settings } from "./context/tool-context.js";
import { statedKind } from "./kinds/table.js";

/** Stating one of these takes the place of the other. */
const RIVALS: Record<string, string> = { per_second: "per_minute", per_minute: "per_second" };
/** For these, `true` keeps the settings from above. */
const SWITCHED = new Set(["pagination", "retry"]);
const VARIABLE_LISTS = ["requires_env", "secrets", "public"];
const OPPOSITES = [
  ["secrets", "public"],
  ["public", "secrets"],
] as const;
/** A service's keys that belong to a tool, and not to its execution. */
const TOOL_KEYS = [...VARIABLE_LISTS, "check", "confirm", "max_result_size_chars"];

function withoutEntry(node: Node, name: string): Node {
  return node.kind === "map"
    ? { ...node, entries: new Map([...node.entries].filter(([key]) => key.toLowerCase() !== name)) }
    : node;
}

function mergeMaps(base: Mapping, over: Mapping, written: Node | undefined, trail: string): Mapping {
  const entries = new Map(base.entries);
  const remove = (name: string) => {
    for (const key of entries.keys())
      if (trail === "headers" ? key.toLowerCase() === name.toLowerCase() : key === name) entries.delete(key);
  };
  for (const { key, value } of entriesOf(written)) if (isNull(value)) remove(key.spelling);
  for (const name of over.entries.keys()) if (trail === "rate_limit" && RIVALS[name]) remove(RIVALS[name]);
  for (const [name, entry] of over.entries) {
    const [below, above] = [entries.get(name)?.value, entry.value];
    if (trail === "" && SWITCHED.has(name) && flagOf(above) === true && below?.kind === "map") continue;
    const isWhole =
      (trail === "" && name === "auth") ||
      // One server's variables are not for another.
      (trail === "" && name === "mcp" && (field(above, "url") || field(above, "argv"))) ||
      (trail === "output" && name === "schema") ||
      field(below, "$expr") ||
      field(above, "$expr");
    const value =
      below?.kind === "map" && above.kind === "map" && !isWhole
        ? mergeMaps(below, above, field(written, name), trail ? `${trail}.${name}` : name)
        : above;
    if (!entries.has(name)) remove(name);
    entries.set(name, { key: entry.key, value });
  }
  return { ...over, entries, damaged: base.damaged || over.damaged };
}

/** Nearer settings win, maps merge, and null removes. `written` is `over` before validation dropped its nulls. */
export function mergeSettings(base: Mapping | undefined, over: Mapping, written: Node | undefined): Mapping {
  if (!base) return over;
  // Nearer credentials replace those above them, whether they are given as `auth` or as a header.
  const entries = new Map(base.entries);
  const headers = entryOf(base, "headers");
  if (headers && field(written, "auth"))
    entries.set("headers", { ...headers, value: withoutEntry(headers.value, "authorization") });
  const hasOwnHeader = entriesOf(field(written, "headers")).some(({ key }) => /^authorization$/i.test(key.spelling));
  const auth = field(base, "auth");
  const goesElsewhere =
    textOf(field(auth, "type")) === "api_key" ||
    !/^authorization$/i.test(textOf(field(auth, "header")) ?? "authorization");
  if (hasOwnHeader && !goesElsewhere) entries.delete("auth");
  return mergeMaps({ ...base, entries }, over, written, "");
}

function inheritedBy(execution: Mapping, service: Mapping | undefined): Mapping | undefined {
  const applies = (name: string) => !TOOL_KEYS.includes(name) && statedKind(execution).inherits(name, execution);
  return service && { ...service, entries: new Map([...service.entries].filter(([name]) => applies(name))) };
}

export function picked(node: Mapping, names: readonly string[]): Mapping {
  return { ...node, damaged: false, entries: new Map([...node.entries].filter(([name]) => names.includes(name))) };
}

export function without(node: Mapping, names: readonly string[]): Mapping {
  return { ...node, entries: new Map([...node.entries].filter(([name]) => !names.includes(name))) };
}

export function joinLists(first: Node | undefined, second: Node | undefined): Node | undefined {
  return first && second
    ? { ...second, kind: "list", items: [...itemsOf(first), ...itemsOf(second)] }
    : (first ?? second);
}

/** For the keys at a tool's top level. Lists of variables add up, since naming one secret must not reveal another. */
export function mergeToolKeys(base: Mapping, over: Mapping, written: Node | undefined): Mapping {
  const entries = new Map(base.entries);
  for (const { key, value } of entriesOf(written)) if (isNull(value)) entries.delete(key.spelling);
  for (const [name, opposite] of OPPOSITES) {
    const [entry, moved] = [entries.get(name), namesOf(field(over, opposite))];
    if (!entry || !moved) continue;
    const items = itemsOf(entry.value).filter((item) => !moved.includes(textOf(item) ?? ""));
    entries.set(name, { ...entry, value: { ...entry.value, kind: "list", items } });
  }
  for (const [name, { key, value }] of over.entries) {
    const earlier = VARIABLE_LISTS.includes(name) ? entries.get(name)?.value : undefined;
    entries.set(name, { key, value: joinLists(earlier, value) ?? value });
  }
  return { ...over, entries };
}

export function mergeServices(above: Mapping | undefined, own: Mapping, written: Node | undefined): Mapping {
  if (!above) return own;
  const settings = mergeSettings(without(above, TOOL_KEYS), without(own, TOOL_KEYS), written);
  const { entries } = mergeToolKeys(picked(above, TOOL_KEYS), picked(own, TOOL_KEYS), written);
  return { ...settings, entries: new Map([...settings.entries, ...entries]) };
}

export function withServiceKeys(tool: Mapping, written: Node, service: Mapping | undefined): Mapping {
  if (!service || !TOOL_KEYS.some((name) => service.entries.has(name))) return tool;
  // The check needs a session, so the tool that logs in can wait neither for it nor for an approval.
  const logsIn = textOf(field(field(service, "auth"), "tool")) === textOf(field(tool, "name"));
  return mergeToolKeys(without(picked(service, TOOL_KEYS), logsIn ? ["check", "confirm"] : []), tool, written);
}

/** The settings of each of a tool's alternatives. */
export function settingsOf(tool: Mapping, written: Node, service: Mapping | undefined): Settings[] {
  const entry = entryOf(tool, "execution");
  const writtenAlternatives = itemsOf(field(written, "execution"));
  const writtenOutput = written.kind === "map" ? picked(written, ["output"]) : undefined;
  return itemsOf(entry?.value).flatMap((execution, index) => {
    if (!entry || execution.kind !== "map") return [];
    const withOutput = mergeSettings(inheritedBy(execution, service), picked(tool, ["output"]), writtenOutput);
    return {
      ...mergeSettings(withOutput, execution, writtenAlternatives[index]),
      index,
      key: entry.value === execution ? entry.key : execution,
    };
  });
}
