// Security Requirement objects: which credentials each operation is sent with.
import type { Fields } from "../../runtime/core/json/value.js";
import { suggest } from "../../runtime/core/names.js";
import { ImportError } from "../importing/errors.js";
import { asList, asNames, asRecord } from "../importing/values.js";
import type { Variables } from "../importing/variables.js";
import type { ApiDocument } from "./document.js";
import type { Operation } from "./operation.js";
import { authOf, keyOwner, rankOf, type Scheme, schemesOf } from "./security-scheme.js";

export interface Access {
  auth: Fields | undefined;
  /** The API keys that go along with `auth`, where a requirement names several schemes. */
  keys: Fields[];
  /** The owner of every key that the document has a scheme for, whether or not this operation names it. */
  knownKeys: ReadonlySet<string>;
  variables: Variables;
  note?: string | undefined;
}

export class Security {
  readonly #schemes: Map<string, Scheme>;
  /** How many operations accept each scheme. */
  readonly #reach = new Map<string, number>();
  readonly #scopes = new Map<string, Set<string>>();

  /** Schemes are chosen over `all` operations, so that a filter does not change them; scopes only over the `selected`. */
  constructor(
    readonly document: ApiDocument,
    { all, selected }: { all: readonly Operation[]; selected: readonly Operation[] },
    readonly variables: Variables,
    readonly preferred: string | undefined,
    readonly server: string,
  ) {
    this.#schemes = schemesOf(document);
    if (preferred !== undefined && !this.#schemes.has(preferred))
      throw new ImportError(
        `The document has no usable security scheme "${preferred}". ${suggest(preferred, this.#schemes.keys(), "schemes")}`,
      );
    for (const operation of all)
      for (const name of new Set(this.#stated(operation).flatMap(Object.keys)))
        this.#reach.set(name, (this.#reach.get(name) ?? 0) + 1);
    for (const [name, scopes] of selected.flatMap((operation) => this.#stated(operation).flatMap(Object.entries)))
      this.#scopes.set(name, new Set([...(this.#scopes.get(name) ?? []), ...asNames(scopes)]));
  }

  #stated({ fields }: Operation): Fields[] {
    return asList(fields.security ?? this.document.root.security).map(asRecord);
  }

  /** Lower is better: the user's choice, then what serves most operations, then the safer kind. */
  #compare(a: Scheme[], b: Scheme[]): number {
    const scores = (schemes: Scheme[]) => [
      schemes.some(({ name }) => name === this.preferred) ? 0 : 1,
      -Math.min(...schemes.map(({ name }) => this.#reach.get(name) ?? 0)),
      schemes.length,
      Math.min(...schemes.map(rankOf)),
    ];
    const theirs = scores(b);
    return (
      scores(a)
        .map((score, index) => score - (theirs[index] ?? 0))
        .find((gap) => gap !== 0) ?? 0
    );
  }

  accessOf(operation: Operation): Access {
    const { variables, server } = this;
    const knownKeys = new Set([...this.#schemes.values()].map(({ fields }) => keyOwner(fields)));
    // A document that defines schemes and never applies them still means them to be used.
    const isUnapplied = this.#reach.size === 0 && operation.fields.security === undefined;
    const choices = isUnapplied
      ? [[], ...[...this.#schemes.keys()].map((name) => [name])]
      : this.#stated(operation).map(Object.keys);
    const optional = choices.length === 0 || choices.some((names) => names.length === 0);
    const [best] = choices
      .filter((names) => names.length > 0 && names.every((name) => this.#schemes.has(name)))
      .map((names) => names.map((name) => this.#schemes.get(name) as Scheme))
      .sort((a, b) => this.#compare(a, b));
    if (!best) {
      const note = `its security scheme (${choices.flat().join(", ")}) is undefined or not supported, so no credentials are sent`;
      return { auth: undefined, keys: [], knownKeys, variables, note: optional ? undefined : note };
    }
    const auths = best.map((scheme) =>
      authOf(scheme, { variables, optional, server, scopes: [...(this.#scopes.get(scheme.name) ?? [])].sort() }),
    );
    const auth = auths.find(({ type }) => type !== "api_key") ?? auths[0];
    return { auth, keys: auths.filter((other) => other !== auth && other.type === "api_key"), knownKeys, variables };
  }
}
