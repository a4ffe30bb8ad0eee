// Places toolsets in columns, each to the right of all that include it.
import type { ListedToolset } from "../protocol.js";

export const BOX = { width: 204, height: 52, across: 260, down: 68 };

export interface Placed {
  toolset: ListedToolset;
  x: number;
  y: number;
}

/** Those that neither include nor are included have no place in the drawing. The compiler allows no cycle. */
export function placeToolsets(toolsets: ListedToolset[]): Map<string, Placed> {
  const includers = new Map<string, string[]>();
  for (const { name, includes } of toolsets)
    for (const included of includes) includers.set(included, [...(includers.get(included) ?? []), name]);
  const depths = new Map<string, number>();
  const depthOf = (name: string): number => {
    if (!depths.has(name)) depths.set(name, Math.max(-1, ...(includers.get(name) ?? []).map(depthOf)) + 1);
    return depths.get(name) ?? 0;
  };
  const columns: ListedToolset[][] = [];
  for (const toolset of toolsets.filter(({ name, includes }) => includes.length > 0 || includers.has(name))) {
    const depth = depthOf(toolset.name);
    columns[depth] = [...(columns[depth] ?? []), toolset];
  }
  const placed = new Map<string, Placed>();
  // Level with what includes it, as far as there is room, so that few lines cross.
  const levelOf = ({ name }: ListedToolset) => {
    const levels = (includers.get(name) ?? []).map((includer) => placed.get(includer)?.y ?? 0);
    return levels.reduce((sum, level) => sum + level, 0) / Math.max(1, levels.length);
  };
  columns.forEach((column, depth) => {
    const ordered = column.toSorted((a, b) => levelOf(a) - levelOf(b));
    for (const [row, toolset] of ordered.entries())
      placed.set(toolset.name, { toolset, x: depth * BOX.across, y: row * BOX.down });
  });
  return placed;
}

/** One that skips a column runs between the rows: behind a box, it would seem to end there. */
export function lineBetween(from: Placed, to: Placed): string {
  const gap = BOX.across - BOX.width;
  const curve = (x: number, y1: number, y2: number) =>
    `C${x + gap / 2} ${y1} ${x + gap / 2} ${y2} ${x + gap - 2} ${y2}`;
  const [x, y1, y2] = [from.x + BOX.width, from.y + BOX.height / 2, to.y + BOX.height / 2];
  const lane = y2 + BOX.down / 2;
  const way = to.x - x === gap ? curve(x, y1, y2) : `${curve(x, y1, lane)}H${to.x - gap}${curve(to.x - gap, lane, y2)}`;
  return `M${x} ${y1}${way}m-5 -4l5 4l-5 4`;
}
