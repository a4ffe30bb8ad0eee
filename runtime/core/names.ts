import leven from "leven";

export const TOOL_NAME = /^[A-Za-z][A-Za-z0-9_]{0,63}$/;
export const TOOLSET_NAME = /^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/;

const LONGEST_COMPARED = 100;
const MOST_LISTED = 20;

const simplified = (name: string) => name.toLowerCase().replace(/[-_. ]/g, "");

/** The candidates that `name` may be a slip for, best first. */
export function nearMisses(name: string, candidates: Iterable<string>): string[] {
  const wanted = simplified(name.slice(0, LONGEST_COMPARED));
  const tolerance = wanted.length <= 2 ? 1 : Math.max(2, Math.floor(wanted.length / 3));
  const scored: [distance: number, candidate: string][] = [];
  for (const candidate of candidates) {
    const known = simplified(candidate.slice(0, LONGEST_COMPARED));
    const distance = leven(wanted, known);
    const overlaps = Math.min(wanted.length, known.length) >= 3 && (known.includes(wanted) || wanted.includes(known));
    if (distance <= tolerance || overlaps) scored.push([distance, candidate]);
  }
  return scored.sort((a, b) => a[0] - b[0]).map(([, candidate]) => candidate);
}

export function listNames(names: Iterable<string>): string {
  const all = [...names];
  const shown = all.slice(0, MOST_LISTED).join(", ");
  return all.length > MOST_LISTED ? `${shown} and ${all.length - MOST_LISTED} more` : shown;
}

/** One sentence that names the nearest candidate or, when none is near, the valid ones. */
export function suggest(name: string, candidates: Iterable<string>, plural: string): string {
  const known = [...candidates];
  const [nearest] = nearMisses(name, known);
  if (nearest !== undefined) return `Did you mean "${nearest}"?`;
  if (known.length === 0) return `There are no ${plural}.`;
  if (known.length > MOST_LISTED) {
    const start = name.slice(0, LONGEST_COMPARED);
    const distances = new Map(known.map((candidate) => [candidate, leven(start, candidate)]));
    known.sort((a, b) => (distances.get(a) ?? 0) - (distances.get(b) ?? 0));
  }
  return `Valid ${plural}: ${listNames(known)}.`;
}

/** Code-unit order, which is the same in every locale. */
export function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : a.name > b.name ? 1 : 0;
}
