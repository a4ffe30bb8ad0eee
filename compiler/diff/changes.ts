// Findings as sentences: one for each, or one for all that differ only in their tool or toolset.
import { counted } from "../../runtime/core/quantities.js";
import type { Finding, Group } from "./basis/finding.js";
import { obtain } from "./basis/sets.js";
import { listed, quote, theNamed } from "./basis/wording.js";

export interface Change {
  group: Group;
  message: string;
  tool?: string;
  toolset?: string;
  /** Relative to the project, with forward slashes. */
  file?: string;
  line?: number;
}

/** So few are clearer one by one, each at its own line. */
const MOST_APART = 3;
const MOST_INLINE = 4;
const SLOTS = { tool: "\0tool", tools: "\0tool", toolset: "\0toolset", toolCount: 1 };

function changeOf(findings: readonly Finding[]): Change {
  const { group, say, tool, toolset, place } = findings[0] as Finding;
  const namesOf = (noun: "tool" | "toolset") => [...new Set(findings.flatMap((finding) => finding[noun] ?? []))];
  const named = (noun: "tool" | "toolset", lead = "", names = namesOf(noun)) => {
    if (names.length <= 1) return `${noun} ${quote(names[0] ?? "")}`;
    return lead + (names.length > MOST_INLINE ? counted(names.length, noun) : theNamed(noun, names));
  };
  const sentence = say({
    tool: named("tool", "each of "),
    toolset: named("toolset", "each of "),
    tools: named("tool"),
    toolCount: namesOf("tool").length,
  });
  const lists = (["toolset", "tool"] as const).map((noun) =>
    namesOf(noun).length > 1 && !sentence.includes(theNamed(noun, namesOf(noun)))
      ? ` The ${noun}s are ${listed(namesOf(noun).map(quote))}.`
      : "",
  );
  return {
    group,
    message: `${sentence.charAt(0).toUpperCase()}${sentence.slice(1)}.${lists.join("")}`,
    tool: namesOf("tool").length > 1 ? undefined : tool,
    toolset: namesOf("toolset").length > 1 ? undefined : toolset,
    file: place?.file.path,
    line: place?.file.lineAt(place.start).line,
  };
}

export const eachChange = (findings: readonly Finding[]) => findings.map((finding) => changeOf([finding]));

function gathered<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) obtain(groups, keyOf(item), () => []).push(item);
  return [...groups.values()];
}

/** The place of several is that of the first. */
function folded(findings: readonly Finding[]): Change[] {
  const placeOf = ({ place }: Finding) => `${place?.file.path}:${place?.start}`;
  return gathered(findings, ({ group, say }) => `${group} ${say(SLOTS)}`).flatMap((alike) => {
    const byToolset = gathered(alike, ({ toolset = "" }) => toolset);
    const withSameTools = gathered(byToolset, (ones) => ones.map(({ tool }) => tool).join());
    return withSameTools
      .map((lists) => lists.flat())
      .flatMap((ones) => (ones.length > MOST_APART ? [ones] : gathered(ones, placeOf)))
      .map(changeOf);
  });
}

export function foldedChanges(findings: readonly Finding[]): Change[] {
  const costs = findings.flatMap(({ cost, toolset = "" }) => cost?.({ ...SLOTS, toolset: quote(toolset) }) ?? []);
  if (costs.length < 2) return folded(findings);
  const message = `The cost in tokens changes by about this much: ${listed(costs)}.`;
  return [...folded(findings.filter(({ cost }) => !cost)), { group: "other", message }];
}
