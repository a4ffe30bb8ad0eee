// The program keeps a turn's content, encrypted. The token store keeps a small ticket with the key, which one taker gets.
// So an edited state does not open, and a store that loses its data refuses a turn and cannot run one twice.
// Both are stored formats: `test/fixtures/frozen/turn-v1.json` must open for ever.
import type { Resource } from "../../../context/host.js";
import type { ContextValues, TokenStore } from "../../../core/api.js";
import { base64UrlOf, fromBase64, utf8Of } from "../../../core/bytes.js";
import { canonicalJson, isRecord } from "../../../core/json/value.js";
import { textOf } from "../../../core/text.js";
import type { Scope } from "../../../offers/scope.js";
import { decrypt, encrypt } from "../../../platform/crypto.js";
import { digestOf, SealedEntry, storeFailure } from "../../../tokens/sealed-entry.js";
import type { TurnState } from "./api.js";

/** A ticket outlives its questions, so that a late answer still gets the results of the calls that ran. */
const KEPT_AFTER_EXPIRY_MS = 30 * 86_400_000;
const LOCK_WAIT_MS = 30_000;
/** Each key encrypts one text. */
const IV = new Uint8Array(12);

/** Without `key`, the turn has been resumed. */
interface Ticket {
  owner: string;
  key?: string;
}

type Refusal =
  | "invalid_state"
  | "unknown_turn"
  | "wrong_context"
  | "wrong_registry"
  | "already_resumed"
  | "invalid_answers"
  | "sign_in_required"
  | "unavailable";

export const turnError = (code: Refusal, message: string) =>
  Object.assign(new Error(`${message} This attempt ran no call.`), { code });

type Shared = { tokenStore: TokenStore; close(): Promise<void> } | undefined;

const REDIS: Resource<Promise<Shared>> = {
  open: async ({ options }) =>
    (await import("../../../limits/shared-state.js")).openSharedState(options.redis as string),
  close: async (shared) => (await shared)?.close(),
};

export async function storeOf({ host }: Scope): Promise<TokenStore> {
  const store = host.options.tokenStore ?? (host.options.redis && (await host.resource(REDIS))?.tokenStore);
  if (store) return store;
  throw new TypeError(
    'A turn can wait only in a store that outlives the process. Give createRegistry a tokenStore, such as fileTokenStore("."), or redis.',
  );
}

const ticketOf = (store: TokenStore, id: string) => new SealedEntry<Ticket>(store, digestOf("turn", id));
const ownerOf = (context: ContextValues) => digestOf(canonicalJson(context));

export async function keepTurn(
  store: TokenStore,
  context: ContextValues,
  turn: { expiresAt: number },
): Promise<TurnState> {
  const [id, key] = [crypto.randomUUID(), crypto.getRandomValues(new Uint8Array(32))];
  const sealed = base64UrlOf(encrypt(key, IV, utf8Of(JSON.stringify(turn))));
  const ticket = { owner: ownerOf(context), key: base64UrlOf(key) };
  await ticketOf(store, id).write(ticket, turn.expiresAt + KEPT_AFTER_EXPIRY_MS);
  return { version: 1, id, sealed };
}

function checkShape(state: unknown): void {
  if (isRecord(state) && typeof state.version === "number" && state.version > 1)
    throw turnError("invalid_state", "The state is from a later version of hermes-compile. Resume it with that one.");
  if (!isRecord(state) || state.version !== 1 || typeof state.id !== "string" || typeof state.sealed !== "string")
    throw turnError(
      "invalid_state",
      "This is not a turn's state. Pass the object that was given as state, parsed if it was stored as text.",
    );
}

function open<Turn>({ sealed }: TurnState, ticket: Ticket | undefined, context: ContextValues): Turn {
  if (!ticket)
    throw turnError(
      "unknown_turn",
      "The token store does not know this turn: it is long expired, or was stopped with another store.",
    );
  if (ticket.owner !== ownerOf(context))
    throw turnError("wrong_context", "This turn was stopped with another context. Resume it with the same values.");
  if (!ticket.key) throw turnError("already_resumed", "This turn has been resumed already.");
  try {
    return JSON.parse(textOf(decrypt(fromBase64(ticket.key), IV, fromBase64(sealed))));
  } catch {
    throw turnError("invalid_state", "The state was changed or cut after it was given. Store it whole.");
  }
}

/** Gives a turn to one taker only. If this throws, also from `check`, the turn has not been used up. */
export async function takeTurn<Turn extends { expiresAt: number }>(
  store: TokenStore,
  context: ContextValues,
  state: TurnState,
  check: (turn: Turn) => Promise<void>,
): Promise<Turn> {
  checkShape(state);
  const entry = ticketOf(store, state.id);
  const take = async (): Promise<{ turn: Turn } | { refusal: unknown }> => {
    const ticket = await entry.read();
    let turn: Turn;
    try {
      turn = open(state, ticket, context);
      await check(turn);
    } catch (refusal) {
      return { refusal };
    }
    await entry.write({ owner: ownerOf(context) }, Math.max(turn.expiresAt, Date.now() + 86_400_000));
    return { turn };
  };
  let taken: Awaited<ReturnType<typeof take>>;
  try {
    taken = await store.lock(entry.key, take, AbortSignal.timeout(LOCK_WAIT_MS));
  } catch (thrown) {
    throw turnError("unavailable", storeFailure(thrown).message);
  }
  if ("refusal" in taken) throw taken.refusal;
  return taken.turn;
}
