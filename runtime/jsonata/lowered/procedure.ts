// Functions as values, and the ways in which they are called.
import { DEEPEST, defer, spend } from "./budget.js";

const STEPS_FOR_A_CALL = 4;

/** A JavaScript function, so that nothing takes it for data. `context` stands in for an omitted first argument. */
export interface Procedure {
  (args: unknown[], context: unknown): unknown;
  arity: number;
  /** `argument` is any function once it has been passed to an ordinary call, which cuts it off from all context. */
  kind: "builtIn" | "lambda" | "argument" | "regex";
  /** For a lambda, `$` where it was written. */
  home?: unknown;
  /** For a regex: its matches in a text, or only the first. */
  findMatches?: ((text: string, onlyFirst: boolean) => RegExpExecArray[]) | undefined;
}

export function procedure(
  kind: Procedure["kind"],
  arity: number,
  body: (args: unknown[], context: unknown) => unknown,
): Procedure {
  const made = body as Procedure;
  made.kind = kind;
  made.arity = arity;
  return made;
}

/** What a lambda returns in place of making its last call. */
export class TailCall {
  constructor(
    readonly callee: unknown,
    readonly args: unknown[],
  ) {}
}

let depth = 0;

export function resetCallDepth(): void {
  depth = 0;
}

function enter(callee: unknown, args: unknown[], context: unknown): unknown {
  spend(STEPS_FOR_A_CALL);
  return typeof callee === "function" ? (callee as Procedure)(args, context) : defer();
}

export function invoke(callee: unknown, args: unknown[], context: unknown): unknown {
  if (++depth > DEEPEST) defer();
  let result = enter(callee, args, context);
  while (result instanceof TailCall) result = enter(result.callee, result.args, context);
  depth--;
  return result;
}

export function asArgument(value: unknown): unknown {
  if (typeof value !== "function") return value;
  const given = value as Procedure;
  if (given.kind === "argument") return given;
  spend(2 * STEPS_FOR_A_CALL);
  const passed = procedure("argument", given.arity, (args) => invoke(given, args, null));
  passed.findMatches = given.findMatches;
  return passed;
}

/** How a built-in function calls the one it was given. The interpreter fails on a built-in passed by a tail call. */
export function callBack(callback: Procedure, args: unknown[]): unknown {
  return callback.kind === "builtIn" ? defer() : invoke(callback, args, callback.home);
}

/** Passes the item, and as many of the other two as the callback declares. */
export function visit(callback: Procedure, item: unknown, place: number | string, whole: unknown): unknown {
  const { arity } = callback;
  return callBack(callback, arity < 2 ? [item] : arity === 2 ? [item, place] : [item, place, whole]);
}
