import { CallControl } from "../../../call/call-control.js";
import type { TokenStore } from "../../../core/api.js";
import { messageOf, ToolFailure } from "../../../core/failure.js";
import { LIMITS } from "../../../core/limits.js";
import { describeDuration } from "../../../core/quantities.js";
import type { OAuthPlan } from "../../../plan/http.js";
import { cleanMessage } from "../../../result/error-message.js";
import { SealedEntry, storeFailure } from "../../../tokens/sealed-entry.js";
import type { Pointer, TokenLine } from "../../../tokens/token-line.js";
import { secretOf, type TokenLines } from "../../../tokens/token-lines.js";
import type { Refresh, TokenFetch, TokenNeed } from "./token-need.js";
import { credentialOf } from "./token-request.js";

/** Between tries to store a token that has no other copy. */
export const SAVE_PAUSE_MS = 500;
export const SAVES_WITHIN_CALL = 4;
/** How many such pauses another process is given to store what it got, before it is taken for dead. */
export const PAUSES_FOR_OTHER = 8;

/** For a registry with no store. Its own memory of each line is then all there is. */
const NO_STORE: TokenStore = { get: () => undefined, set: () => {}, lock: (_, work) => work() };

/** The variable that holds the refresh token, if that is all that the setting consists of. */
function refreshVariable({ refreshToken: [part, another] = [] }: OAuthPlan): string | undefined {
  return typeof part === "object" && "env" in part && another === undefined ? part.env : undefined;
}

/** One turn at a line of tokens, under the store's lock. It has its own control, so that no caller's stop fails the others. */
export class Renewal {
  readonly control: CallControl;
  /** The server may have replaced the refresh token already, so its answer must be waited for. */
  isSpending = false;
  /** How many calls wait for it. */
  waiting = 0;
  readonly #slot: string;
  #store: TokenStore;

  constructor(
    readonly line: TokenLine,
    readonly lines: TokenLines,
    readonly need: TokenNeed,
  ) {
    this.control = new CallControl(line.clock);
    this.#slot = need.slot;
    this.#store = need.store ?? NO_STORE;
  }

  #startTimer(message: string): void {
    this.control.startTimer(
      LIMITS.callMs,
      () => new ToolFailure("timeout", `${message} ${describeDuration(LIMITS.callMs)}.`, { retryable: true }),
    );
  }

  /** Client credentials can get a token at any time, so for them a store that fails is done without. */
  #forgive(thrown: unknown): void {
    const { refresh, issuer, context } = this.need;
    const failure = this.control.failure ?? storeFailure(thrown);
    if (refresh || this.control.failure) throw failure;
    this.#store = NO_STORE;
    const message = `A token from ${issuer} is kept in memory only. ${cleanMessage(failure.message, context.secrets)}`;
    context.host.warn({ code: "token_not_stored", tool: context.tool.name, message });
  }

  #save(isSpent?: true): Promise<void> {
    return this.control.race(this.line.save(this.#store, isSpent)).catch((thrown) => this.#forgive(thrown));
  }

  async #load(): Promise<void> {
    const { line, control } = this;
    for (let pauses = 0; (await control.race(line.load(this.#store))).isSpent && pauses < PAUSES_FOR_OTHER; pauses++)
      await control.sleep(SAVE_PAUSE_MS);
  }

  /** Runs `work` on the line as other processes have left it. */
  async #inTurn<Value>(earlier: Promise<unknown>, work: () => Promise<Value>): Promise<Value> {
    const { line, control } = this;
    let running: Promise<Value> | undefined;
    const start = () => {
      running = (async () => {
        if (control.failure) throw control.failure;
        const aliases = line.aliases;
        await this.#load().catch((thrown) => this.#forgive(thrown));
        this.lines.noteAliases(line, aliases);
        return work();
      })();
      return running;
    };
    this.#startTimer("The token store's lock was not free in");
    try {
      await control.race(earlier);
      const { key } = new SealedEntry(this.#store, line.secret);
      await control.race(Promise.resolve(this.#store.lock(key, start, control.signal)));
    } catch (thrown) {
      // Once the work has begun, its own outcome is what counts.
      if (!running) this.#forgive(thrown);
    }
    return running ?? start();
  }

  #enqueue<Value>(work: () => Promise<Value>): Promise<Value> {
    return this.line.enqueue((earlier) => this.#inTurn(earlier, work).finally(() => this.control.finish()));
  }

  /** Stores that an access token was rejected. */
  publish(): Promise<void> {
    return this.#enqueue(() => this.#save());
  }

  /** An access token: one that another process has just got, or else a new one. */
  obtain(fetch: TokenFetch): Promise<string> {
    const { refresh, activity, context } = this.need;
    return this.#enqueue(() => this.#obtain(fetch)).catch((thrown: unknown) => {
      if (!(thrown instanceof ToolFailure)) throw thrown;
      const cause = cleanMessage(thrown.message, context.secrets);
      const fix = refresh && cause.includes("invalid_grant") ? this.#newTokenAdvice(refresh) : "";
      throw thrown.with({ message: `${activity} failed: ${fix}${cause}` });
    });
  }

  #newTokenAdvice({ plan }: Refresh): string {
    return `the refresh token is not valid. Put a new one in ${refreshVariable(plan) ?? "refresh_token"}. `;
  }

  async #obtain(fetch: TokenFetch): Promise<string> {
    const { line, control } = this;
    const { refresh, context } = this.need;
    const stored = line.usable(this.#slot);
    if (stored && line.isUnsaved) await this.#save();
    if (stored) return stored;
    // A refresh token is spent only when the store has just shown that it can take the next one.
    if (refresh) await this.#save(true);

    context.secrets.remember(line.refreshToken);
    this.isSpending = refresh !== undefined;
    this.#startTimer("No answer in");
    const issued = await this.need.issue(fetch, control, line.refreshToken).catch(async (thrown: unknown) => {
      // Nobody need wait for what will not come.
      if (this.isSpending) await this.#save().catch(() => {});
      throw thrown;
    });
    const { accessToken, refreshToken, failure } = issued;
    for (const token of [accessToken, refreshToken]) context.secrets.remember(token);

    const aliases = line.aliases;
    const rotated = this.isSpending && refreshToken !== line.refreshToken ? refreshToken : undefined;
    line.take(
      this.#slot,
      issued,
      refresh && rotated && secretOf(credentialOf({ ...refresh.grant, refreshToken: rotated })),
    );
    this.lines.noteAliases(line, aliases);
    if (!refresh || !rotated) await this.#save();
    // An onToken that never returns must not hold up every later renewal.
    else await control.race(this.#keepRotated(aliases).finally(() => this.#announce(refresh, rotated)));
    if (failure) throw failure;
    return accessToken;
  }

  async #keepRotated(earlierAliases: readonly string[]): Promise<void> {
    const { line, control } = this;
    for (let tries = 1; tries < SAVES_WITHIN_CALL && line.isUnsaved; tries++)
      await this.#save().catch(() => control.sleep(SAVE_PAUSE_MS));
    if (line.isUnsaved) await this.#save();
    // Only through onToken can a new token find its way into a variable.
    if (!this.need.context.host.options.onToken) return;
    const pointerAt = (alias: string) => new SealedEntry<Pointer>(this.#store, alias);
    const newest = line.aliases.at(-1) as string;
    if (newest !== line.secret) await pointerAt(newest).write({ sameAs: line.secret });
    for (const alias of earlierAliases)
      if (alias !== line.secret && !line.aliases.includes(alias)) await pointerAt(alias).remove();
  }

  async #announce({ plan, grant }: Refresh, refreshToken: string): Promise<void> {
    const { context, store } = this.need;
    const { host, env, tool, secrets } = context;
    const variable = refreshVariable(plan);
    const lost = (why: string) =>
      host.warn({
        code: "token_not_stored",
        tool: tool.name,
        message: `${grant.origin} replaced the refresh token${variable ? ` in ${variable}` : ""}, and ${why}. The old one may not work after a restart.`,
      });
    if (!host.options.onToken) {
      if (!store) lost("there is no tokenStore or onToken option to store the new one");
      else if (this.line.isUnsaved) lost("the token store did not take the new one");
      return;
    }
    const rotated = {
      refreshToken,
      variable,
      tokenUrl: grant.origin + grant.path,
      clientId: grant.clientId,
      tool: tool.name,
    };
    try {
      await host.options.onToken(Object.defineProperty({ ...rotated, env }, "env", { enumerable: false }));
    } catch (thrown) {
      lost(`onToken failed (${cleanMessage(messageOf(thrown), secrets)})`);
    }
  }
}
