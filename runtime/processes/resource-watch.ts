// The limits that the kernel cannot keep for a whole process tree, kept by looking.
import { statfsSync } from "node:fs";
import { ToolFailure } from "../core/failure.js";
import { MEGABYTE } from "../core/limits.js";
import { describeBytes } from "../core/quantities.js";
import { orElse } from "../local/process-identity.js";
import type { Launch } from "./launch.js";
import { memoryOf, type ProcessTree } from "./process-tree.js";

export const MOST_PROCESSES = 256;
const WATCH_MS = 50;
const SHORTEST_WATCH_MS = 4;
/** More than a program can fill in a millisecond. */
const FILL_RATE = 8 * MEGABYTE;

const ended = (why: string) => new ToolFailure("command_error", `The command was ended for ${why}.`);

function overfullFolder({ unsized }: Launch, [, first, second]: number[]): ToolFailure | undefined {
  // The first process inside sees the host's folders until it is set up, and only then starts another.
  if (!unsized || second === undefined) return undefined;
  const full = unsized.folders.find((folder) => {
    const stats = orElse(() => statfsSync(`/proc/${first}/root${folder}`), undefined);
    return stats && (stats.blocks - stats.bfree) * stats.bsize > unsized.maxBytes;
  });
  return full ? ended(`keeping more than a quarter of policy.code_execution.max_memory in ${full}`) : undefined;
}

/** Gives the limit that the tree has passed or else, in ms, when to look again: the sooner, the less memory is left. */
export function inspectResources(tree: ProcessTree, launch: Launch): ToolFailure | number {
  const { maxMemoryBytes } = launch;
  if (!maxMemoryBytes) return WATCH_MS;
  const pids = tree.descendants(MOST_PROCESSES);
  if (pids.length > MOST_PROCESSES) return ended(`running more than ${MOST_PROCESSES} processes`);
  // The quick figure counts shared pages many times, so the slow one has the last word.
  const quick = memoryOf(pids, false);
  const left = maxMemoryBytes - (quick <= maxMemoryBytes ? quick : memoryOf(pids, true));
  if (left < 0)
    return ended(`using more memory than policy.code_execution.max_memory (${describeBytes(maxMemoryBytes)})`);
  // A look at many processes, or by the slow figure, costs too much to repeat so often.
  const shortest = quick > maxMemoryBytes ? WATCH_MS : Math.max(SHORTEST_WATCH_MS, pids.length);
  return overfullFolder(launch, pids) ?? Math.min(WATCH_MS, Math.max(shortest, left / FILL_RATE));
}
