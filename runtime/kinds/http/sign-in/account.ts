import type { CallControl } from "../../../call/call-control.js";
import { SharedWork } from "../../../call/shared-work.js";
import { ToolFailure } from "../../../core/failure.js";
import type { OAuthPlan, SignInPlan } from "../../../plan/http.js";
import type { Template } from "../../../plan/project.js";
import { type RenderInput, renderText } from "../../../templates/template.js";
import { renewalDate } from "../../../tokens/token-line.js";
import { Vault } from "../../../tokens/vault.js";
import { PAUSES_FOR_OTHER, SAVE_PAUSE_MS, SAVES_WITHIN_CALL } from "../auth/renewal.js";
import { NO_SIGN_IN } from "../auth/sign-in-part.js";
import { type Grant, renderGrant } from "../auth/token-request.js";
import type { HttpCall } from "../layers/layer.js";
import { type Answer, requestToken } from "./issuer.js";
import { TURNS, type Turns } from "./turns.js";

/** The second is GitHub's. */
const DEAD_GRANT = /^(?:invalid_grant|bad_refresh_token)$/;

/** As it is stored. Add optional fields only. */
interface Tokens {
  /** Of the sign-in. It is random, and outlasts a refresh. */
  id?: string | undefined;
  accessToken: string;
  /** Absent if the server stated no lifetime. */
  renewAt?: number | undefined;
  refreshToken?: string | undefined;
  /** A process has sent this refresh token, and has yet to store what came of it. */
  isSpent?: boolean | undefined;
}

const idOf = (tokens: Tokens | undefined) => (tokens ? (tokens.id ?? "") : NO_SIGN_IN);

/** Part by part, so that tenant "a" with user "bc" is not tenant "ab" with user "c". */
function renderUser(user: Template, service: string, input: RenderInput): string[] {
  const checked = { ...input, problems: [] };
  const parts = user.map((part) => renderText([part], checked));
  const isBlank = (text: string, index: number) => {
    const part = user[index];
    return typeof part === "object" && !("if" in part) && text.trim() === "";
  };
  // All who lack a value would share one account.
  if (checked.problems.length > 0 || parts.some(isBlank) || parts.join("") === "")
    throw new ToolFailure("unavailable", `A value in auth.user of ${service} is empty, so it names no user.`);
  return parts;
}

/** One user's sign-in to one service. The store has the only copy, so a sign-out in any process counts at once. */
export class Account {
  readonly signIn: SignInPlan;
  readonly grant: Grant;
  /** The server, the client and what it asks for. Its secret is left out, so that it can be changed. */
  readonly client: string;
  readonly identity: string;
  readonly vault: Vault;
  readonly turns: Turns;

  /** The sign-in whose tokens it gives: the stated one, or else the first that it finds. */
  #boundTo: string | undefined;

  constructor(
    readonly call: HttpCall,
    signInId?: string,
  ) {
    this.#boundTo = signInId;
    const { plan, input, context, services } = call;
    const auth = plan.auth as OAuthPlan;
    this.signIn = auth.signIn as SignInPlan;
    const { user, service } = this.signIn;
    const whose = user ? renderUser(user, service, input) : [];
    this.grant = renderGrant(auth, input);
    const { origin, path, clientId, scope, params } = this.grant;
    this.client = JSON.stringify([origin + path, clientId, scope.split(" ").sort(), params]);
    this.identity = this.client + JSON.stringify(whose);
    const turns = context.host.resource(TURNS);
    this.turns = turns;
    services.lastWork ??= turns;
    this.vault = new Vault(services.tokenStore ?? turns.memory, context.host.env);
  }

  async #read(): Promise<Tokens | undefined> {
    await this.turns.flush(this.identity);
    const tokens = await this.vault.read<Tokens>(this.identity);
    for (const token of [tokens?.accessToken, tokens?.refreshToken]) this.call.context.secrets.remember(token);
    return tokens;
  }

  /** What was begun for one account must not go on with the token of the next. */
  #bind(tokens: Tokens): void {
    this.#boundTo ??= idOf(tokens);
    if (this.#boundTo !== idOf(tokens))
      throw new ToolFailure("unavailable", `There was a new sign-in to ${this.signIn.service} during this call.`);
  }

  /** Under the lock, a mark is that of a process which lost the store, or died. It is given time to come back. */
  async #readSettled(control: CallControl): Promise<Tokens | undefined> {
    for (let pauses = 0; ; pauses++) {
      const tokens = await this.#read();
      if (!tokens?.isSpent || pauses === PAUSES_FOR_OTHER) return tokens;
      await control.sleep(SAVE_PAUSE_MS);
    }
  }

  #write(tokens: Tokens): Promise<void> {
    return this.vault.write(this.identity, tokens, tokens.refreshToken ? undefined : tokens.renewAt);
  }

  async #writePatiently(tokens: Tokens, control: CallControl): Promise<void> {
    for (let tries = 1; tries < SAVES_WITHIN_CALL; tries++) {
      try {
        return await control.race(this.#write(tokens));
      } catch {
        await control.sleep(SAVE_PAUSE_MS);
      }
    }
    await control.race(this.#write(tokens));
  }

  #tokensOf({ accessToken, lifetimeMs, refreshToken }: Answer, id: string | undefined): Tokens {
    return { id, accessToken, renewAt: renewalDate(this.turns.clock, lifetimeMs), refreshToken };
  }

  #isUsable({ accessToken, renewAt = Infinity }: Tokens, rejected?: string): boolean {
    return this.turns.clock.date() < renewAt && accessToken !== rejected;
  }

  #required(hasEnded: boolean): ToolFailure {
    const { service } = this.signIn;
    const state = hasEnded ? `Your sign-in to ${service} has ended` : `You are not signed in to ${service}`;
    // It advises no retry, as an earlier step may have written.
    return new ToolFailure("sign_in_required", `${state}. Please sign in.`);
  }

  #lasts(tokens: Tokens | undefined): boolean {
    return tokens !== undefined && (tokens.refreshToken !== undefined || this.#isUsable(tokens));
  }

  async isSignedIn(): Promise<boolean> {
    return this.#lasts(await this.#read());
  }

  async signInId(): Promise<string> {
    return idOf(await this.#read());
  }

  /** Throws what `token` would for want of a sign-in, as far as the store can tell. */
  async require(): Promise<void> {
    const tokens = await this.#read();
    if (!this.#lasts(tokens)) throw this.#required(tokens !== undefined);
  }

  /** Takes the place of any earlier sign-in. */
  keep(answer: Answer): Promise<void> {
    return this.turns.take(this.vault, this.identity, (control) =>
      this.#writePatiently(this.#tokensOf(answer, crypto.randomUUID()), control),
    );
  }

  /** Says whether there was anything to forget. An entry that cannot be read goes too. */
  forget(): Promise<boolean> {
    return this.turns.take(this.vault, this.identity, async () => {
      const wasThere = await this.#read().then(Boolean, () => true);
      await this.vault.remove(this.identity);
      return wasThere;
    });
  }

  /** An access token, other than one that the server has just `rejected`. */
  async token(rejected?: string): Promise<string> {
    const { control, secrets } = this.call.context;
    const tokens = await control.race(this.#read());
    if (!tokens) throw this.#required(false);
    this.#bind(tokens);
    if (this.#isUsable(tokens, rejected)) return tokens.accessToken;
    const { renewals } = this.turns;
    const key = this.identity + tokens.accessToken;
    let renewal = renewals.get(key);
    if (!renewal) {
      const renewing = this.turns.take(this.vault, this.identity, (own) => this.#renew(tokens.accessToken, own));
      renewal = new SharedWork(renewing, () => renewals.delete(key));
      renewals.set(key, renewal);
    }
    const token = (await control.race(renewal.join())) ?? (await this.token(rejected));
    secrets.remember(token);
    return token;
  }

  async #renew(stale: string, control: CallControl): Promise<string> {
    const tokens = await this.#readSettled(control);
    if (!tokens) throw this.#required(true);
    this.#bind(tokens);
    if (this.#isUsable(tokens, stale)) return tokens.accessToken;
    const { refreshToken } = tokens;
    if (!refreshToken) throw this.#required(true);
    // A refresh token is spent only when the store has just shown that it can take the next one.
    await this.#write({ ...tokens, isSpent: true });
    const unmark = () => this.#write({ ...tokens, isSpent: undefined }).catch(() => {});
    if (control.failure) throw control.failure;
    const fields = { grant_type: "refresh_token", refresh_token: refreshToken };
    const answer = await requestToken(this.grant, fields, this.call, control).catch(async (thrown: unknown) => {
      // After a timeout the lock is another's.
      if (!control.failure) await unmark();
      throw thrown;
    });
    if (DEAD_GRANT.test(answer.refusal ?? "")) {
      await this.vault.remove(this.identity);
      throw this.#required(true);
    }
    if (answer.failure && !answer.refreshToken) await unmark();
    else {
      const next = this.#tokensOf({ ...answer, refreshToken: answer.refreshToken ?? refreshToken }, tokens.id);
      await this.#replace(refreshToken, next, control);
    }
    if (answer.failure) throw answer.failure;
    return answer.accessToken;
  }

  async #replace(spent: string, next: Tokens, control: CallControl): Promise<void> {
    try {
      await this.#writePatiently(next, control);
    } catch (thrown) {
      void this.turns.keepSaving(this.identity, async () => {
        // The user may have signed out, or in again, since.
        if ((await this.vault.read<Tokens>(this.identity))?.refreshToken === spent) await this.#write(next);
      });
      throw thrown;
    }
  }
}
