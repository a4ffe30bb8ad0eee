import type { Arguments, ContextValues } from "../core/api.js";
import { spellsOutSecret } from "../core/environment.js";
import { leavesOf } from "../core/json/value.js";
import { credentialsOf } from "../plan/credential-use.js";
import type { ContextDeclaration, HttpPlan } from "../plan/project.js";
import { follow } from "../templates/template.js";

const textsIn = (value: unknown) =>
  leavesOf(value).flatMap((leaf) => (/^(?:string|number|bigint)$/.test(typeof leaf) ? String(leaf) : []));

/** Tells which values of a context are credentials. */
export class ContextCredentials {
  readonly #named: string[];
  readonly #paths: string[][];
  readonly #arguments = new WeakMap<HttpPlan, string[][]>();

  constructor(declared: Record<string, ContextDeclaration>) {
    this.#named = Object.keys(declared).filter((name) => [name, name.toUpperCase()].some(spellsOutSecret));
    this.#paths = Object.entries(declared).flatMap(([name, { credentials = [] }]) =>
      credentials.map((fields) => [name, ...fields]),
    );
  }

  declaredIn(context: ContextValues): string[] {
    // A number with such a name is a fact about a secret, as `token_limit` is.
    const named = this.#named.flatMap((name) => leavesOf(context[name])).filter((leaf) => typeof leaf === "string");
    return [...named, ...this.#paths.flatMap((path) => textsIn(follow(context, path)))];
  }

  /** For the ways that the build cannot follow, such as a step's result, an alias or middleware. */
  amongArguments(plan: HttpPlan, args: Arguments, context: ContextValues): string[] {
    const paths = this.#arguments.get(plan) ?? credentialsOf(plan).args;
    this.#arguments.set(plan, paths);
    if (paths.length === 0) return [];
    const sent = paths.flatMap((path) => textsIn(follow(args, path)));
    return textsIn(context).filter((text) => sent.some((argument) => argument.includes(text)));
  }
}
