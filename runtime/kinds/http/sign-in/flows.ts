// The code flow and the device flow. What lies between beginning and completing one is in the store, under its `state`.

import {
  AuthorizationResponseError,
  calculatePKCECodeChallenge,
  generateRandomCodeVerifier,
  generateRandomState,
  processDeviceAuthorizationResponse,
  validateAuthResponse,
} from "oauth4webapi";
import type { CallControl } from "../../../call/call-control.js";
import type { SignIn } from "../../../core/api.js";
import { hasSecretName } from "../../../core/environment.js";
import { messageOf, ToolFailure } from "../../../core/failure.js";
import type { Template } from "../../../plan/project.js";
import { cutText } from "../../../result/budget.js";
import { summarizeBody } from "../../../result/error-body.js";
import { renderText } from "../../../templates/template.js";
import { fieldsIn, renderGrant, tokenRequest } from "../auth/token-request.js";
import type { Account } from "./account.js";
import { type Answer, issuerFailure, requestToken, send } from "./issuer.js";

const CODE_FLOW_MS = 600_000;
/** How long after its end a sign-in is still told from one that never was. */
const REMEMBERED_MS = 600_000;
/** Both are from RFC 8628. */
const [POLL_SECONDS, SLOW_DOWN_MS] = [5, 5_000];
const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";
const AGAIN = "Please start signing in again.";

/** As it is stored. Add optional fields only. */
interface Pending {
  /** The identity of the account that began it. */
  owner: string;
  expiresAt: number;
  /** Those of its token request. Absent once it is used. */
  fields?: Record<string, string> | undefined;
  /** Of the device flow. */
  poll?: { everyMs: number; nextAt: number };
}

const invalidState = (cause: string) => new ToolFailure("invalid_state", `This sign-in ${cause}. ${AGAIN}`);
const denied = ({ signIn }: Account) =>
  new ToolFailure("sign_in_denied", `Access to ${signIn.service} was not allowed, so you are not signed in.`);

const placeOf = (state: string) => `state ${state}`;
const store = ({ vault }: Account, state: string, pending: Pending) =>
  vault.write(placeOf(state), pending, pending.expiresAt + REMEMBERED_MS);

function addressOf(template: Template, { call }: Account): { origin: string; path: string } {
  const { origin, path } = renderGrant({ tokenUrl: template }, call.input);
  return { origin, path };
}

async function beginWithCode(account: Account, address: Template, redirectUri: string): Promise<SignIn> {
  const { grant, turns, identity: owner } = account;
  if (!URL.canParse(redirectUri) || redirectUri.includes("#"))
    throw new ToolFailure("invalid_arguments", "redirectUri must be a whole address, with no fragment.");
  const [state, verifier] = [generateRandomState(), generateRandomCodeVerifier()];
  const { origin, path } = addressOf(address, account);
  const url = new URL(origin + path);
  // The user sees this address.
  for (const [name, value] of grant.params) if (!hasSecretName(name)) url.searchParams.append(name, value);
  const query = {
    response_type: "code",
    client_id: grant.clientId,
    redirect_uri: redirectUri,
    scope: grant.scope,
    state,
    code_challenge: await calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  const expiresAt = turns.clock.date() + CODE_FLOW_MS;
  const fields = { grant_type: "authorization_code", redirect_uri: redirectUri, code_verifier: verifier };
  await store(account, state, { owner, expiresAt, fields });
  return { url: url.href, state, expiresAt };
}

async function beginWithDevice(account: Account, address: Template): Promise<SignIn> {
  const { grant, call, turns, identity: owner } = account;
  const request = tokenRequest({ ...grant, ...addressOf(address, account) });
  const form = new URLSearchParams(request.body as string);
  form.delete("grant_type");
  form.set("client_id", grant.clientId);
  const reply = await send({ ...request, body: form.toString(), isRepeatable: true }, call, call.control);
  const said = await fieldsIn(reply);
  // The library takes only the standard's reply. Some servers send a form, and Google names the address otherwise.
  const standard = Response.json({
    verification_uri: said.verification_url,
    ...said,
    interval: Number(said.interval) > 0 ? Number(said.interval) : undefined,
  });
  const [server, client] = [{ issuer: request.origin }, { client_id: grant.clientId }];
  const device = await processDeviceAuthorizationResponse(server, client, standard).catch(() => undefined);
  const url = device?.verification_uri_complete ?? device?.verification_uri ?? "";
  if (!device || reply.status >= 300 || !/^https?:\/\//i.test(url)) throw issuerFailure(reply, said);
  const [state, now] = [generateRandomState(), turns.clock.date()];
  const expiresAt = Math.ceil(now + device.expires_in * 1000);
  const everyMs = (device.interval ?? POLL_SECONDS) * 1000;
  const fields = { grant_type: DEVICE_GRANT, device_code: device.device_code };
  await store(account, state, { owner, expiresAt, fields, poll: { everyMs, nextAt: now + everyMs } });
  return { url, userCode: device.user_code, state, expiresAt };
}

export async function begin(account: Account, redirectUri: string | undefined): Promise<SignIn> {
  const { service, authorizationUrl, deviceUrl } = account.signIn;
  if (authorizationUrl && redirectUri) return beginWithCode(account, authorizationUrl, String(redirectUri));
  if (deviceUrl) return beginWithDevice(account, deviceUrl);
  throw new ToolFailure(
    "invalid_arguments",
    `Signing in to ${service} needs redirectUri, the address of your callback.`,
  );
}

/** RFC 9207. Without `issuer`, the defence against a mix-up is that each service has its own callback. */
function wrongIssuer(named: string | null, { signIn, call }: Account): ToolFailure | undefined {
  const expected = signIn.issuer && renderText(signIn.issuer, call.input).trim();
  if (!expected || named === expected) return undefined;
  const cause = named
    ? `names another issuer than ${expected}: ${JSON.stringify(cutText(named, 200))}. If that is the same server, correct auth.issuer`
    : "names no issuer. If this server never sends iss, remove auth.issuer";
  return new ToolFailure("sign_in_failed", `Signing in to ${signIn.service} failed, as the callback ${cause}.`);
}

function codeIn(query: URLSearchParams, state: string, account: Account): string | ToolFailure {
  const mixUp = wrongIssuer(query.get("iss"), account);
  if (mixUp) return mixUp;
  try {
    const server = { issuer: query.get("iss") || account.grant.origin };
    const code = validateAuthResponse(server, { client_id: account.grant.clientId }, query, state).get("code");
    return code || new ToolFailure("invalid_arguments", "The callback holds no code. Pass its whole address.");
  } catch (thrown) {
    if (!(thrown instanceof AuthorizationResponseError))
      return new ToolFailure("invalid_arguments", `The callback is not valid: ${messageOf(thrown)}.`);
    const { error, error_description } = thrown;
    if (error === "access_denied") return denied(account);
    return new ToolFailure("sign_in_failed", `Signing in failed: ${summarizeBody({ error, error_description })}`);
  }
}

function refusalOf({ refusal, failure }: Answer, account: Account): ToolFailure | undefined {
  if (refusal === "access_denied" || refusal === "authorization_declined") return denied(account);
  if (refusal === "expired_token") return invalidState("has expired");
  return refusal && failure && !failure.retryable ? failure.with({ code: "sign_in_failed" }) : failure;
}

/** One try, under the lock of the state. Gives how long to wait for the next, if the user has yet to answer. */
async function attempt(account: Account, state: string, query: URLSearchParams, control: CallControl) {
  const { vault, turns, call, grant } = account;
  const pending = await vault.read<Pending>(placeOf(state));
  if (!pending) throw invalidState("is not known, or has expired");
  // It stays open for the one who began it.
  if (!pending.owner.startsWith(account.client)) throw invalidState("was begun for another service");
  if (pending.owner !== account.identity)
    throw new ToolFailure("wrong_user", `This sign-in was begun by another user. ${AGAIN}`);
  const { fields, poll, expiresAt } = pending;
  if (!fields) throw invalidState("has been used already");
  const now = turns.clock.date();
  if (now >= expiresAt) throw invalidState("has expired");
  if (poll && now < poll.nextAt) return Math.min(poll.nextAt, expiresAt) - now;

  const code = poll ? undefined : codeIn(query, state, account);
  if (code instanceof ToolFailure && code.code === "invalid_arguments") throw code;
  // Before the request, as a server that sees a code twice revokes what it gave for it.
  await store(account, state, { ...pending, fields: undefined });
  if (code instanceof ToolFailure) throw code;
  for (const secret of [code, fields.code_verifier, fields.device_code]) call.context.secrets.add(secret);
  const reopen = (everyMs = poll?.everyMs) =>
    store(account, state, everyMs ? { ...pending, poll: { everyMs, nextAt: turns.clock.date() + everyMs } } : pending);
  const answer = await requestToken(grant, code ? { ...fields, code } : fields, call, control).catch(
    async (thrown: unknown) => {
      await reopen();
      throw thrown;
    },
  );
  if (poll && (answer.refusal === "authorization_pending" || answer.refusal === "slow_down")) {
    const everyMs = poll.everyMs + (answer.refusal === "slow_down" ? SLOW_DOWN_MS : 0);
    await reopen(everyMs);
    return everyMs;
  }
  const failure = refusalOf(answer, account);
  if (failure?.retryable) await reopen();
  if (failure) throw failure;
  await account.keep(answer).catch((thrown: ToolFailure) => {
    throw thrown.with({ message: `${thrown.message} ${AGAIN}`, retryable: false });
  });
  return undefined;
}

/** `callback` is the address that the user came back to, its path or its query, or the `state` of a device flow. */
export async function complete(account: Account, callback: string): Promise<void> {
  const isState = /^[\w-]+$/.test(callback);
  const query = new URLSearchParams(isState ? { state: callback } : callback.replace(/^[^?=]*\?|#.*/gs, ""));
  const state = query.get("state") ?? "";
  if (!/^[\w-]{43}$/.test(state)) throw invalidState(state ? "is not known, or has expired" : "has no state");
  const { turns, vault, call } = account;
  for (;;) {
    const waitMs = await turns.take(vault, placeOf(state), (control) => attempt(account, state, query, control));
    if (waitMs === undefined) return;
    await call.control.sleep(waitMs);
  }
}
