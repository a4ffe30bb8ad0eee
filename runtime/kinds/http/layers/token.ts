import type { CallContext } from "../../../context/call-context.js";
import { traced } from "../../../context/trace.js";
import { isTrue } from "../../../jsonata/output.js";
import { isTokenPlan, signInOf, type TokenPlan } from "../../../plan/http.js";
import type { HttpPlan } from "../../../plan/project.js";
import { loadSignIn, NO_SIGN_IN } from "../auth/sign-in-part.js";
import { hasRoomForToken, rememberPieces, withToken } from "../auth/token-header.js";
import { needOf, sourceOf, type TokenFetch, type TokenNeed } from "../auth/token-need.js";
import type { HttpReply, HttpRequest } from "../message.js";
import { evaluateOnReply } from "../reply-expression.js";
import { MOST_ERROR_BYTES } from "../send.js";
import { TOKEN_STAND_IN } from "../stand-ins.js";
import { statusFailure } from "../status-error.js";
import { connectionIdentity } from "./connection.js";
import type { HttpCall, Layer, Send } from "./layer.js";

/** Thrown by a request that gives up its turn under a rate limit, because a login needs one first. */
const NEEDS_LOGIN = Symbol();
/** A token may last less long than any wait for a turn. */
const MOST_TURNS_GIVEN_UP = 3;

async function needFor(auth: TokenPlan, call: HttpCall): Promise<TokenNeed> {
  const { plan, input, context, services } = call;
  const need = await needOf(auth, input, { context, store: services.tokenStore });
  const { issue } = need;
  if (context.host.onTrace)
    need.issue = (...given) =>
      traced(
        context,
        { type: "token", name: auth.type },
        () => issue(...given),
        ({ failure }) => (failure ? { error: failure.code } : {}),
      );
  if (need.refresh || auth.type === "session" || !(plan.tls || plan.socket)) return need;
  // A certificate may be all that tells two clients apart, and a socket two servers.
  const client = need.credential.client + (await connectionIdentity(call));
  return { ...need, credential: { ...need.credential, client } };
}

/** Tells one sign-in from the next under the same `user`. Undefined if the request needs none. */
export const signInIdOf = async (plan: HttpPlan, context: CallContext) =>
  signInOf(plan) && (await loadSignIn(context.host)).signInIdOf(plan, context);

/** What stands for credentials that are not in the tool's own variables: a login's, a sign-in, or a refresh token that is replaced. */
export async function tokenLineOf(call: HttpCall): Promise<string | undefined> {
  const { auth } = call.plan;
  if (auth?.type === "session") {
    const { isSecret, identity } = await sourceOf(auth, call.context);
    return isSecret ? identity : undefined;
  }
  if (signInOf(call.plan)) {
    const id = await signInIdOf(call.plan, call.context);
    return id && id !== NO_SIGN_IN ? id : undefined;
  }
  if (auth?.type !== "oauth2" || !auth.refreshToken) return undefined;
  const need = await needFor(auth, call);
  return need.refresh && call.services.tokens.identify(need);
}

/** The reply, as a 401 if `renew_when` says that it means one. */
async function judged(reply: HttpReply, { renewWhen }: TokenPlan, call: HttpCall): Promise<HttpReply> {
  const { status, request } = reply;
  if (!renewWhen || status === 401 || !isTrue(await evaluateOnReply(renewWhen, "renew_when", reply, call)))
    return reply;
  request.write?.turnedAway();
  // Only the second such reply becomes an error.
  const advice = "auth.renew_when is true of this reply, even after the token was renewed";
  return { ...reply, status: 401, sentStatus: reply.sentStatus ?? status, advice };
}

/** Adds a token that is obtained at run time. Those of OAuth are fetched with `sendTokenRequest`. */
export const tokenAuth =
  (sendTokenRequest: Send): Layer =>
  (next) => {
    async function sendWithToken(request: HttpRequest, auth: TokenPlan, call: HttpCall): Promise<HttpReply> {
      const { tokens } = call.services;
      const need = await needFor(auth, call);
      const fetchToken: TokenFetch = async (tokenRequest, control) => {
        const reply = await sendTokenRequest(tokenRequest, { ...call, control, maxBytes: MOST_ERROR_BYTES });
        if (reply.status >= 400) throw await statusFailure(reply, control.clock);
        return reply;
      };
      let token = "";
      let turnsGivenUp = 0;
      const headersWith = (obtained: string) => {
        token = obtained;
        if (auth.type === "session") rememberPieces(token, call.context.secrets);
        return withToken(auth, request.headers, token);
      };
      // A token may expire while its request waits under a rate limit, so it is read again afterwards.
      const headersAfterWait = async () => {
        if (auth.type !== "session") return headersWith(await tokens.obtain(need, fetchToken));
        const current = await tokens.current(need);
        if (!current && turnsGivenUp++ < MOST_TURNS_GIVEN_UP) throw NEEDS_LOGIN;
        return headersWith(current ?? token);
      };
      const send = async (rejected?: string): Promise<HttpReply> => {
        const headers = headersWith(await tokens.obtain(need, fetchToken, rejected));
        return next({ ...request, headers, headersAfterWait }, call).then(
          (reply) => judged(reply, auth, call),
          (thrown) => (thrown === NEEDS_LOGIN ? send() : Promise.reject(thrown)),
        );
      };
      let reply = await send();
      // A 401 means that nothing was done, so even a write may go again with a new token.
      if (reply.status === 401) reply = await send(token);
      if (reply.status === 403) await tokens.distrust(need, token);
      return reply;
    }

    async function sendAsUser(request: HttpRequest, auth: TokenPlan, call: HttpCall): Promise<HttpReply> {
      const account = (await loadSignIn<HttpCall>(call.context.host)).accountOf(call, request.signInId);
      let token = "";
      const headersWith = async (rejected?: string) => {
        token = await account.token(rejected);
        return withToken(auth, request.headers, token);
      };
      const send = async (rejected?: string) => {
        const headers = await headersWith(rejected);
        return judged(await next({ ...request, headers, headersAfterWait: () => headersWith() }, call), auth, call);
      };
      const reply = await send();
      return reply.status === 401 ? send(token) : reply;
    }

    return (request, call) => {
      const { auth } = call.plan;
      const needsToken = isTokenPlan(auth) && !request.foreign && hasRoomForToken(auth, request.headers);
      if (!needsToken) return next(request, call);
      // An offline test has no user, and gets its token as any other client does.
      const isForUser = signInOf(call.plan) && !call.context.host.resource(TOKEN_STAND_IN);
      return (isForUser ? sendAsUser : sendWithToken)(request, auth, call);
    };
  };
