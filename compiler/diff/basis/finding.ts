import type { Place } from "../../diagnostics/source-file.js";

export const GROUPS = ["breaking", "authority", "other"] as const;
export type Group = (typeof GROUPS)[number];

/** How a sentence names those it is about. Each is singular, as in `each of 12 tools`, so one verb fits any number. */
export interface Subjects {
  tool: string;
  toolset: string;
  toolCount: number;
}

/** One change. Those whose sentences differ only in their subjects are shown as one. */
export interface Finding {
  group: Group;
  tool?: string;
  toolset?: string;
  /** The sentence, without its capital and full stop. Any text of the user's is in it by `quote`. */
  say(subjects: Subjects): string;
  place?: Place;
}

/** What is said of a tool, and the YAML keys that may have caused it, as paths with dots. `*` is any key of its execution. */
export type TellOfTool = (group: Group, predicate: string, keys?: readonly string[]) => void;
