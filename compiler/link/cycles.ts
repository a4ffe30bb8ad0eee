const MOST_CYCLES = 50;
const MOST_SHOWN = 40;

export function describeCycle(cycle: readonly string[]): string {
  const hidden = cycle.length - MOST_SHOWN;
  return (hidden > 1 ? cycle.toSpliced(MOST_SHOWN / 2, hidden, `(${hidden} more)`) : cycle).join(" -> ");
}

/** Cycles in a graph, each as a path that ends where it starts. A loop, as chains may be very long. */
export function findCycles(names: Iterable<string>, successorsOf: (name: string) => readonly string[]): string[][] {
  const cycles: string[][] = [];
  const states = new Map<string, "open" | "done">();
  const path: { name: string; next: number }[] = [];
  const enter = (name: string) => {
    states.set(name, "open");
    path.push({ name, next: 0 });
  };
  for (const start of names) {
    if (!states.has(start)) enter(start);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const successor = successorsOf(top.name)[top.next++];
      if (successor === undefined) {
        states.set(top.name, "done");
        path.pop();
      } else if (!states.has(successor)) enter(successor);
      else if (states.get(successor) === "open" && cycles.length < MOST_CYCLES) {
        const trail = path.map(({ name }) => name);
        cycles.push([...trail.slice(trail.indexOf(successor)), successor]);
      }
    }
  }
  return cycles;
}
