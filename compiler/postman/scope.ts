// The {{variables}} of one request.
import { MEGABYTE } from "../../runtime/core/limits.js";
import { Unsupported } from "../importing/errors.js";
import { plainProse } from "../importing/prose.js";
import { withoutCredentials } from "../samples/credentials.js";
import { inputMark } from "../samples/marks.js";
import type { Input } from "../samples/sample.js";
import { namesCredential } from "../testing/credential-signs.js";
import { textOf } from "./collection.js";

const VARIABLE = /\{\{([^{}"\n]{1,200})\}\}/g;
const DEEPEST = 20;

export const proseOf = (text: string | undefined, limit: number) =>
  plainProse(withoutCredentials(text?.slice(0, 4_000) ?? ""), limit);

export class Scope {
  readonly notes = new Set<string>();
  readonly #own = new Map<string, Input>();
  #budget = 4 * MEGABYTE;

  constructor(readonly variables: ReadonlyMap<string, Input>) {}

  readonly inputOf = (label: string): Input | undefined => {
    if (label.startsWith("$")) return { isPerCall: true, description: `In place of Postman's ${label}` };
    const input = this.#own.get(label) ?? this.variables.get(label);
    // An id is one record's, and a call that forgot it must not reach that record.
    const isExample = input?.isExample || /(?:\b|_)(?:id|ID)$|[a-z]I[dD]$/.test(label);
    return (
      input && {
        ...input,
        isExample,
        isSecret: input.isSecret || namesCredential(label),
        description: proseOf(input.description, 200) || undefined,
      }
    );
  };

  /** A path variable, which only this request has. */
  declare(name: string, input: Input): string {
    this.#own.set(`:${name}`, input);
    return inputMark(`:${name}`);
  }

  /** Text with a mark for each variable. One that is made of others gives way to them. */
  mark(stated: unknown, depth = 0): string {
    const text = textOf(stated);
    this.#budget -= text.length;
    if (depth > DEEPEST) throw new Unsupported("its variables refer to one another without end");
    if (this.#budget < 0) throw new Unsupported("it is larger than 4 MB");
    if (/[\ufdd0-\ufdd2]/.test(text)) throw new Unsupported("it holds a Unicode noncharacter (U+FDD0 to U+FDD2)");
    return text.replace(VARIABLE, (_, name: string) => {
      if (name.startsWith("$")) this.notes.add(`Postman makes up {{${name}}}, which a call must give instead`);
      const { value = "", isSecret } = this.inputOf(name) ?? {};
      const isComposed = !isSecret && value.search(VARIABLE) >= 0 && value !== `{{${name}}}`;
      return isComposed ? this.mark(value, depth + 1) : inputMark(name);
    });
  }
}
