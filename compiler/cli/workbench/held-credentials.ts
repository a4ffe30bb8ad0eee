import type { Environment } from "../../../runtime/core/api.js";
import { readVariable } from "../../../runtime/core/environment.js";

/** The credentials of pasted curl commands. They stay in this process, and each gives way once its variable is changed. */
export class HeldCredentials {
  readonly #held = new Map<string, { value: string; replaces: string | undefined }>();

  hold(name: string, value: string, env: Environment): void {
    const replaces = readVariable(env, name);
    if (value === replaces) this.#held.delete(name);
    else this.#held.set(name, { value, replaces });
  }

  /** Those that take the place of what `env` has. */
  over(env: Environment): Record<string, string> {
    const inForce = [...this.#held].filter(([name, { replaces }]) => readVariable(env, name) === replaces);
    return Object.fromEntries(inForce.map(([name, { value }]) => [name, value]));
  }
}
