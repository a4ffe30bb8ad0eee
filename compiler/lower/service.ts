// Merges services and a tool's own settings. Each value keeps its place, so a diagnostic points to the file that has it.

import {
  type Entry,
  entriesOf,
  entryOf,
  field,
  flagOf,
  isNull,
  itemsOf,
  type Mapping,
  type Node,
  textOf,
} from "../source/nodes.js";
import type { Settings } from "./context/tool-context.js";
import { statedKind } from "./kinds/table.js";

/** Stating one of these takes the place of the other. */
const RIVALS: Record<string, string> = { per_second: "per_minute", per_minute: "per_second" };
/** For these, `true` keeps the settings from above. */
const SWITCHED = new Set(["pagination", "retry"]);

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
  const applies = (name: string) => statedKind(execution).inherits(name, execution);
  return service && { ...service, entries: new Map([...service.entries].filter(([name]) => applies(name))) };
}

const only = (node: Mapping, entry: Entry | undefined): Mapping => ({
  ...node,
  damaged: false,
  entries: new Map(entry ? [[entry.key.spelling, entry]] : []),
});

/** The settings of each of a tool's alternatives. */
export function settingsOf(tool: Mapping, written: Node, service: Mapping | undefined): Settings[] {
  const entry = entryOf(tool, "execution");
  const writtenAlternatives = itemsOf(field(written, "execution"));
  const writtenOutput = only(tool, entryOf(written, "output"));
  return itemsOf(entry?.value).flatMap((execution, index) => {
    if (!entry || execution.kind !== "map") return [];
    const withOutput = mergeSettings(
      inheritedBy(execution, service),
      only(tool, entryOf(tool, "output")),
      writtenOutput,
    );
    return {
      ...mergeSettings(withOutput, execution, writtenAlternatives[index]),
      index,
      key: entry.value === execution ? entry.key : execution,
    };
  });
}
