// The toolsets of an import: one for all its tools, one for each tag, and one for those that only read.
import { compact, type Fields } from "../../runtime/core/json/value.js";
import { claim, digest, snakeCase } from "./names.js";
import { plainProse } from "./prose.js";
import type { Route } from "./route.js";
import { unlessBlank } from "./values.js";

export interface Member {
  name: string;
  /** The toolset that its own file names. */
  toolset: string | undefined;
  /** The toolsets of all its tags. */
  toolsets: string[];
  readOnly: boolean;
}

/** What an import knows of its toolsets. */
export interface Tags {
  title: string;
  /** Both are by tag. */
  toolsetNames: Map<string, string>;
  tagDescriptions: Map<string, string>;
}

/** Toolset names by tag. Tags that differ only in case or punctuation share one. */
export function toolsetNames(operations: readonly Route[], prefix: string): Map<string, string> {
  const nameOf = (tag: string) => {
    const name = `${prefix}_${snakeCase(tag) || digest(tag, 6)}`;
    return claim(new Set([`${prefix}_read_only`]), name, `${name}_tag`);
  };
  return new Map([...new Set(operations.flatMap(({ tags }) => tags))].map((tag) => [tag, nameOf(tag)]));
}

/** The entries for toolsets.yaml. A tool joins one toolset in its own file, and is listed here for any other. */
export function toolsetsOf(members: Member[], tags: Tags, prefix: string): Map<string, Fields> {
  const title = tags.title || prefix;
  const listed = (fits: (member: Member) => boolean) =>
    unlessBlank(
      members
        .filter(fits)
        .map(({ name }) => name)
        .sort(),
    );
  const used = [...new Set(members.flatMap(({ toolsets, toolset }) => [...toolsets, toolset ?? prefix]))]
    .filter((name) => name.startsWith(`${prefix}_`) && name !== `${prefix}_read_only`)
    .sort();
  const toolsets = new Map<string, Fields>([[prefix, compact({ description: title, includes: unlessBlank(used) })]]);
  for (const name of used) {
    const tag = [...tags.toolsetNames].find(([, toolset]) => toolset === name)?.[0];
    const description =
      (tag !== undefined && tags.tagDescriptions.get(tag)) || `${title}: ${plainProse(tag ?? name, 60)}`;
    toolsets.set(
      name,
      compact({ description, tools: listed((member) => member.toolsets.includes(name) && member.toolset !== name) }),
    );
  }
  const tools = listed(({ readOnly }) => readOnly);
  return toolsets.set(
    `${prefix}_read_only`,
    compact({ description: `${title}: the tools that change nothing`, tools }),
  );
}
