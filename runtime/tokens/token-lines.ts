import type { Environment, TokenStore } from "../core/api.js";
import type { Clock } from "../core/clock.js";
import type { Soon } from "../core/soon.js";
import { digestOf, SealedEntry } from "./sealed-entry.js";
import { type Pointer, TokenLine } from "./token-line.js";

const FIRST_SWEEP = 1_000;

/** What the variables say. `client` names the server and the client, and all else that makes a token another's. */
export interface Credential {
  client: string;
  refreshToken: string;
}

export const secretOf = ({ client, refreshToken }: Credential) => digestOf("secret", client, refreshToken);

/** Finds the line that a credential belongs to. One that holds a live token is never forgotten. */
export class TokenLines {
  /** By their secrets, and by their latest aliases. */
  readonly #lines = new Map<string, TokenLine>();
  /** A view that lives long keeps its line, however far others have moved it on from the view's own token. */
  readonly #used = new WeakMap<Environment, Map<string, { refreshToken: string; line: TokenLine }>>();
  #sweepAt = FIRST_SWEEP;

  constructor(readonly clock: Clock) {}

  /** `source` tells apart the credentials of one environment that have the same client. */
  find(credential: Credential, env: Environment, source: string, store: TokenStore | undefined): Soon<TokenLine> {
    const { client, refreshToken } = credential;
    const used = this.#used.get(env) ?? new Map();
    const last = used.get(source + client);
    if (last?.refreshToken === refreshToken) return this.#shared(last.line);
    const note = (line: TokenLine) => {
      this.#used.set(env, (this.#used.get(env) ?? used).set(source + client, { refreshToken, line }));
      return line;
    };
    const secret = secretOf(credential);
    const lineAt = (root: string) =>
      note(this.#lines.get(root) ?? this.#shared(new TokenLine(root, refreshToken, this.clock)));
    if (this.#lines.has(secret) || !store || !refreshToken) return lineAt(secret);
    // The variable may hold a token that another process got by rotation.
    return new SealedEntry<Partial<Pointer>>(store, secret).read().then((stored) => lineAt(stored?.sameAs ?? secret));
  }

  /** The one line with this secret, which is this one unless it was forgotten and another has taken its place. */
  #shared(line: TokenLine): TokenLine {
    const known = this.#lines.get(line.secret);
    if (known) return known;
    if (this.#lines.size >= this.#sweepAt) {
      for (const [secret, other] of this.#lines) if (other.isDisposable) this.#lines.delete(secret);
      this.#sweepAt = Math.max(FIRST_SWEEP, 2 * this.#lines.size);
    }
    this.#lines.set(line.secret, line);
    return line;
  }

  /** Once a new refresh token is put in its variable, it must find this line and not start another. */
  noteAliases(line: TokenLine, earlier: readonly string[]): void {
    for (const alias of earlier) if (alias !== line.secret) this.#lines.delete(alias);
    for (const alias of line.aliases) this.#lines.set(alias, line);
  }
}
