import { snakeCase } from "./names.js";

export interface Variable {
  name: string;
  about: string;
  /** It is neither a credential nor an address. */
  isSetting?: boolean;
}

/** Names a service's environment variables, and remembers what each is for. */
export class Variables {
  readonly #byOwner = new Map<string, Variable>();

  constructor(readonly prefix: string) {}

  /** The variable of `owner`: named by its role or, if another owner has that name, by the next candidate. */
  name(owner: string, about: string, ...candidates: string[]): string {
    const known = this.#byOwner.get(owner);
    if (known) return known.name;
    const names = [...candidates, `${candidates[0]}_${this.#byOwner.size}`].map((candidate) =>
      `${this.prefix}_${snakeCase(candidate)}`.toUpperCase(),
    );
    const name = names.find((candidate) => !this.all().some((other) => other.name === candidate)) as string;
    this.#byOwner.set(owner, { name, about });
    return name;
  }

  setting(owner: string, about: string, ...candidates: string[]): string {
    const name = this.name(owner, about, ...candidates);
    this.#byOwner.set(owner, { about, ...this.#byOwner.get(owner), name, isSetting: true });
    return name;
  }

  all(): Variable[] {
    return [...this.#byOwner.values()];
  }
}

export const variableText = (name: string, optional: boolean) => `\${${name}${optional ? ":-" : ""}}`;
