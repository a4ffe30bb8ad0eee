import { decodePair } from "../../../core/escapes.js";
import { ToolFailure } from "../../../core/failure.js";
import type { Json } from "../../../core/json/value.js";
import type { HttpPlan } from "../../../plan/project.js";
import type { HttpReply, HttpRequest } from "../message.js";
import { joinPath, splitPath } from "../query.js";

/** The target of the `Link` entry whose relation is `next`. Targets and quoted values may hold commas, and the latter escaped quotes. */
export function nextInLinkHeader(header: string | undefined): string | undefined {
  for (const [, target, parameters = ""] of header?.matchAll(/<([^<>]*)>((?:"(?:[^"\\]|\\.)*"|[^"<])*)/g) ?? []) {
    const relation = [...parameters.matchAll(/;\s*([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^;,\s]*))/g)].find(
      ([, name]) => name?.toLowerCase() === "rel",
    );
    if ((relation?.[2] ?? relation?.[3])?.toLowerCase().split(/\s+/).includes("next")) return target;
  }
  return undefined;
}

const canonical = (pair: string) => JSON.stringify(decodePair(pair));

/**
 * Links as differences from the first request: `[path, ...pairs]`, where the path is empty if it is the same and a
 * pair is a number if it is the first request's own. That keeps cursors short, and an echoed API key out of them.
 */
export class LinkForms {
  readonly #pathname: string;
  readonly #pairs: string[];
  /** Pairs that carry a credential, which a server's link may leave out. */
  readonly #credentials: string[];

  constructor(
    readonly plan: HttpPlan,
    readonly first: HttpRequest,
    isSecret: (text: string) => boolean,
  ) {
    [this.#pathname, this.#pairs] = splitPath(first.path);
    const keyName = plan.auth?.type === "api_key" && plan.auth.in === "query" ? plan.auth.name : undefined;
    this.#credentials = this.#pairs.filter((pair) => isSecret(pair) || decodePair(pair)[0] === keyName);
  }

  compress(link: string, { request }: HttpReply): Json {
    const base = request.origin + request.path;
    if (!URL.canParse(link, base))
      throw new ToolFailure("invalid_response", "The link to the next page is not a valid address.");
    const { origin, pathname, search } = new URL(link, base);
    if (origin !== this.first.origin) {
      throw new ToolFailure(
        "blocked",
        `The next page is on another origin (${origin}, not ${this.first.origin}), so it was not fetched.`,
      );
    }
    const own = this.#pairs.map(canonical);
    const pairs = splitPath(search)[1].map((pair) =>
      own.includes(canonical(pair)) ? own.indexOf(canonical(pair)) : pair,
    );
    return [pathname === this.#pathname ? "" : pathname, ...pairs];
  }

  #expand(form: Json): [pathname: string, pairs: string[]] {
    const [pathname, ...stated] = form as (string | number)[];
    // Split as a server will, so that a forged pair cannot carry a second one past `keepsEndpoint`.
    const pairs = stated.flatMap((pair) =>
      String(typeof pair === "number" ? (this.#pairs[pair] ?? "") : pair).split("&"),
    );
    const names = new Set(pairs.map((pair) => decodePair(pair)[0]));
    return [
      String(pathname || this.#pathname),
      [...pairs, ...this.#credentials.filter((pair) => !names.has(decodePair(pair)[0]))],
    ];
  }

  pathOf(form: Json): string {
    return joinPath(...this.#expand(form));
  }

  /** The same for every spelling of a link. Null is the first request. */
  identityOf(form: Json): string {
    const [pathname, pairs] = form === null ? [this.#pathname, this.#pairs] : this.#expand(form);
    return pathname + pairs.map(canonical).sort().join();
  }

  /** Whether the link has the first request's path, and the same value for every parameter that the tool fills in. */
  keepsEndpoint(form: Json): boolean {
    // A server ignores all that follows a "#".
    if (!Array.isArray(form) || form.join().includes("#")) return false;
    const [pathname, pairs] = this.#expand(form);
    const nameOf = (pair: string) => decodePair(pair)[0].replace(/\[.*/s, "");
    const constants = this.plan.params?.flatMap(([name, value]) => ("const" in value ? name : [])) ?? [];
    const filled = new Set(this.#pairs.map(nameOf).filter((name) => !constants.includes(name)));
    const valuesIn = (list: string[]) =>
      list
        .filter((pair) => filled.has(nameOf(pair)))
        .map(canonical)
        .sort()
        .join();
    return pathname === this.#pathname && valuesIn(pairs) === valuesIn(this.#pairs);
  }
}
