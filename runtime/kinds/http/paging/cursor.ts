import type { CallContext } from "../../../context/call-context.js";
import { base64UrlOf, fromBase64, joinBytes, utf8Of } from "../../../core/bytes.js";
import { readVariable } from "../../../core/environment.js";
import { canonicalJson, type Json } from "../../../core/json/value.js";
import { textOf } from "../../../core/text.js";
import { variablesOf } from "../../../plan/by-variables.js";
import type { PaginationPlan } from "../../../plan/http.js";
import type { HttpPlan } from "../../../plan/project.js";
import { sha256 } from "../../../platform/crypto.js";
import type { HttpRequest } from "../message.js";

/** A page, and a place on it. */
export interface Bookmark {
  /** What asks for the page: a number, a token or a link. Null for the first. */
  at: Json;
  /** How many of the page's items were dealt with. */
  skip: number;
  /** How many items came before the page, where that is needed to know the end. */
  before: number;
  /** How many pages on from `at` the page is. More than 0 only if its own token or link may not go in a cursor. */
  hops: number;
  /** 1 if the page before was short, so that this one is asked for only to be sure. */
  afterShort: number;
  /** A fingerprint of the page before, if only a repeat of it could show the end. Else 0. */
  afterContent: number;
}

export const START: Bookmark = { at: null, skip: 0, before: 0, hops: 0, afterShort: 0, afterContent: 0 };
const SEAL_BYTES = 8;

/**
 * Writes and reads cursors. A cursor is sealed with a digest of the endpoint, the arguments, the context and the variables, so
 * it works in any process that has the same, and is refused if it was altered or is used for another query.
 */
export class CursorCodec {
  /** Whether the seal rests on something that a caller cannot know. */
  readonly isUnforgeable: boolean;
  readonly #identity: () => string;

  constructor(
    plan: HttpPlan,
    { freeArgument = "cursor" }: PaginationPlan,
    first: HttpRequest,
    { tool, args, env, context }: CallContext,
    tokenLine: string | undefined,
  ) {
    // A refresh token changes under a cursor's feet, so its line stands for it.
    const rotating = plan.auth?.type === "oauth2" ? variablesOf(plan.auth.refreshToken) : [];
    const valuesOf = (names: readonly string[]) =>
      names.filter((name) => !rotating.includes(name)).flatMap((name) => readVariable(env, name) ?? []);
    const credentials = valuesOf(tool.secrets ?? []).concat(tokenLine ?? []);
    this.isUnforgeable = credentials.length > 0;
    let identity: string | undefined;
    this.#identity = () => {
      if (identity !== undefined) return identity;
      const { cursor: _, [freeArgument]: __, ...query } = args;
      // A variable that is no secret may still say whose data it is, as a tenant's header does.
      const inQuery = plan.url.filter((part) => typeof part === "object" && "at" in part && part.at === "query");
      const read = variablesOf([inQuery, plan.headers, plan.params, plan.body, plan.auth, plan.socket]);
      const settings = valuesOf(read.filter((name) => !tool.secrets?.includes(name)));
      const path = first.path.replace(/\?.*/s, "");
      const owner = Object.keys(context).length > 0 ? [context] : [];
      identity = canonicalJson([tool.name, first.origin, path, query, credentials, ...settings, ...owner]);
      return identity;
    };
  }

  #sealed(payload: Uint8Array): string {
    return base64UrlOf(joinBytes([sha256(this.#identity(), payload).subarray(0, SEAL_BYTES), payload]));
  }

  write({ at, skip, before, hops, afterShort, afterContent }: Bookmark): string {
    // It counts against the result's budget, so it is kept short.
    const payload = utf8Of(
      JSON.stringify([at, skip, before, hops, afterShort, afterContent])
        .slice(1, -1)
        .replace(/(?:,0){1,5}$/, ""),
    );
    return this.#sealed(payload);
  }

  read(cursor: string): Bookmark | undefined {
    const payload = fromBase64(cursor).subarray(SEAL_BYTES);
    if (this.#sealed(payload) !== cursor) return undefined;
    try {
      const [at = null, ...counts] = JSON.parse(`[${textOf(payload)}]`) as [Json, ...number[]];
      const [skip = 0, before = 0, hops = 0, afterShort = 0, afterContent = 0] = counts;
      return counts.every((count) => Number.isSafeInteger(count) && count >= 0)
        ? { at, skip, before, hops, afterShort, afterContent }
        : undefined;
    } catch {
      return undefined;
    }
  }
}
