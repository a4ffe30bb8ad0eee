import { SharedWork } from "../call/shared-work.js";
import type { TokenStore } from "../core/api.js";
import type { Clock } from "../core/clock.js";
import { SealedEntry } from "./sealed-entry.js";

/** A token is replaced a little early, so that it does not expire on its way to the server. */
const MOST_EARLY_MS = 30_000;
/** A program that saves each new refresh token starts with one of the last few. */
const MOST_ALIASES = 8;
/** For an entry that the variables can replace at any time. */
const LONGEST_KEPT_MS = 24 * 3_600_000;

/** With room to spare. A line must not be forgotten while its first tokens are on their way. */
const LONGEST_RENEWAL_MS = 120_000;

export interface IssuedToken {
  accessToken: string;
  lifetimeMs: number;
  refreshToken?: string;
}

export function renewalDate(clock: Clock, lifetimeMs: number): number | undefined {
  const date = Math.ceil(clock.date() + lifetimeMs - Math.min(MOST_EARLY_MS, lifetimeMs / 10));
  return Number.isFinite(date) ? date : undefined;
}

interface AccessToken {
  token: string;
  /** Absent if the server stated no lifetime. */
  renewAt?: number;
}

/** As it is stored. This is a released format: add optional fields only. */
interface State {
  refreshToken: string;
  /** How often the refresh token has been replaced, which tells the newer of two states. */
  rotations: number;
  /** The secrets of the latest refresh tokens, under which the store has pointers to this entry. */
  aliases: string[];
  /** By what they were asked for. */
  access: Record<string, AccessToken>;
  /** A process has sent this refresh token, and has yet to store what came of it. */
  isSpent?: boolean;
}

export interface Pointer {
  sameAs: string;
}

/** A credential, the refresh tokens that have replaced it, and the access tokens that they got. */
export class TokenLine {
  /** When a call last asked for it. */
  wantedAt: number;
  #state: State;
  /** Another process would spend a token that is spent already, until this one has been saved. */
  #isUnsaved = false;
  #flushing: SharedWork<void> | undefined;
  readonly #turns = new Set<{ join(): Promise<unknown> }>();
  /** The store may still hold these. */
  readonly #rejected = new Map<string, string>();

  constructor(
    readonly secret: string,
    refreshToken: string,
    readonly clock: Clock,
  ) {
    this.wantedAt = clock.now();
    this.#state = { refreshToken, rotations: 0, aliases: [], access: {} };
  }

  get refreshToken(): string {
    return this.#state.refreshToken;
  }

  get aliases(): readonly string[] {
    return this.#state.aliases;
  }

  get isUnsaved(): boolean {
    return this.#isUnsaved;
  }

  /** Whether nothing would be lost by forgetting it. */
  get isDisposable(): boolean {
    if (this.clock.now() - this.wantedAt < LONGEST_RENEWAL_MS) return false;
    return this.#state.rotations === 0 && Object.keys(this.#state.access).every((slot) => !this.usable(slot));
  }

  /** Refreshes take turns, as each may spend the token. `work` is given a promise that those before it are over. */
  enqueue<Value>(work: (earlier: Promise<unknown>) => Promise<Value>): Promise<Value> {
    const running = work(Promise.allSettled([...this.#turns].map((earlier) => earlier.join())));
    const turn: SharedWork<Value> = new SharedWork(running, () => this.#turns.delete(turn));
    this.#turns.add(turn);
    return running;
  }

  usable(slot: string): string | undefined {
    const { token, renewAt = Infinity } = this.#state.access[slot] ?? {};
    return this.clock.date() < renewAt && token !== this.#rejected.get(slot) ? token : undefined;
  }

  hasLifetime(slot: string): boolean {
    return this.#state.access[slot]?.renewAt !== undefined;
  }

  reject(slot: string, token: string): void {
    if (this.#state.access[slot]?.token === token) this.#rejected.set(slot, token);
  }

  /** `alias` is the secret of the new refresh token, if the server has replaced it. */
  take(slot: string, { accessToken, lifetimeMs, refreshToken }: IssuedToken, alias: string | undefined): void {
    const state = this.#state;
    state.access[slot] = { token: accessToken, renewAt: renewalDate(this.clock, lifetimeMs) };
    this.#rejected.delete(slot);
    if (!alias || !refreshToken) return;
    state.refreshToken = refreshToken;
    state.rotations++;
    state.aliases = [...state.aliases, alias].slice(-MOST_ALIASES);
    this.#isUnsaved = true;
  }

  /** Takes over what other processes have stored, unless this one knows better. Says whether its token may be spent. */
  async load(store: TokenStore): Promise<{ isSpent: boolean }> {
    await this.#flushing?.join();
    return { isSpent: await this.#load(store) };
  }

  async #load(store: TokenStore): Promise<boolean> {
    const stored = await new SealedEntry<State | Pointer>(store, this.secret).read();
    if (!stored || !("rotations" in stored) || stored.rotations < this.#state.rotations) return false;
    this.#state = stored;
    return stored.isSpent === true;
  }

  /** Tries again to store a rotation. It takes no lock, as whoever holds that is waiting for this. */
  flush(store: TokenStore): Promise<void> {
    this.#flushing ??= new SharedWork(
      this.#load(store)
        .then(() => (this.#isUnsaved ? this.save(store) : undefined))
        .catch(() => {}),
      () => {
        this.#flushing = undefined;
      },
    );
    return this.#flushing.join();
  }

  async save(store: TokenStore, isSpent?: true): Promise<void> {
    const live = Object.entries(this.#state.access).filter(([slot]) => this.usable(slot));
    const ends = live.map(([, { renewAt = Infinity }]) => Math.min(renewAt, this.clock.date() + LONGEST_KEPT_MS));
    const expiresAt = this.refreshToken ? undefined : Math.ceil(Math.max(this.clock.date(), ...ends));
    await new SealedEntry<State>(store, this.secret).write(
      { ...this.#state, access: Object.fromEntries(live), isSpent },
      expiresAt,
    );
    this.#isUnsaved = false;
  }
}
