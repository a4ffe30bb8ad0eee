import type { Place } from "../../diagnostics/source-file.js";

export const GROUPS = ["breaking", "authority", "other"] as const;
export type Group = (typeof GROUPS)[number];

/** How a sentence names those it is about. Each is singular, as in `each of 12 tools`, so one verb fits any number. */
export interface Subjects {
  tool: string;
  toolset: string;
  /** The tools where no verb follows, as in `the tools "a" and "b"`. */
  tools: string;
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
  /** A change in tokens, as an item of a list. Such changes come last, and are shown as one. */
  cost?(subjects: Subjects): string;
}

/**
 * What is said of a tool, and the YAML keys that may have caused it, as paths with dots. `*` is any key of its execution,
 * a step goes by its id, and `@context.NAME` is a declaration in toolsets.yaml.
 */
export type TellOfTool = (group: Group, predicate: string, keys?: readonly string[]) => void;
