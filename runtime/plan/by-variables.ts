import type { Environment } from "../core/api.js";
import { readVariable } from "../core/environment.js";

/** The variables that any part of a plan reads. */
export function variablesOf(plan: unknown): string[] {
  if (typeof plan !== "object" || plan === null) return [];
  return "env" in plan && typeof plan.env === "string" ? [plan.env] : Object.values(plan).flatMap(variablesOf);
}

/** Whether a part of a plan comes out the same for all calls. */
export function isFixed(plan: unknown): boolean {
  if (typeof plan !== "object" || plan === null) return true;
  return !("arg" in plan) && !("context" in plan) && !("expr" in plan) && Object.values(plan).every(isFixed);
}

/** A value that depends on variables alone. They are read at each use, but it is worked out only when they change. */
export class ByVariables<Value> {
  readonly #names: string[];
  #last: { values: (string | undefined)[]; value: Value } | undefined;

  constructor(
    plan: unknown,
    readonly compute: (env: Environment) => Value,
  ) {
    this.#names = [...new Set(variablesOf(plan))];
  }

  get(env: Environment): Value {
    const names = this.#names;
    const last = this.#last;
    let same = 0;
    while (last && same < names.length && readVariable(env, names[same] as string) === last.values[same]) same++;
    if (last && same === names.length) return last.value;
    this.#last = { values: names.map((name) => readVariable(env, name)), value: this.compute(env) };
    return this.#last.value;
  }
}
