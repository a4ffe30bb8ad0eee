// Variables are resolved to slots while compiling. A scope describes the frames that will hold them at run time.

export interface Frame {
  slots: unknown[];
  outer?: Frame;
}

export type Evaluator = (context: unknown, frame: Frame) => unknown;

export interface Scope {
  names: readonly string[];
  outer?: Scope;
  /** About the whole plan, and complete only once it is compiled. */
  findings: { variables: Set<string>; hasListPath: boolean };
}

/** Fills a slot until its `:=` has run. Until then the name still means what it does further out. */
export const UNBOUND = Symbol("unbound");

export function innerScope(outer: Scope, names: readonly string[]): Scope {
  return { names, outer, findings: outer.findings };
}

export function isDeclared(name: string, scope: Scope | undefined): boolean {
  return scope !== undefined && (scope.names.includes(name) || isDeclared(name, scope.outer));
}

/** `fallback` is the value where no frame has one. */
export function compileVariable(name: string, scope: Scope | undefined, fallback: unknown): (frame: Frame) => unknown {
  if (!scope || !isDeclared(name, scope)) return () => fallback;
  scope.findings.variables.add(name);
  const further = compileVariable(name, scope.outer, fallback);
  const slot = scope.names.lastIndexOf(name);
  if (slot < 0) return (frame) => further(frame.outer as Frame);
  return (frame) => (frame.slots[slot] === UNBOUND ? further(frame.outer as Frame) : frame.slots[slot]);
}
