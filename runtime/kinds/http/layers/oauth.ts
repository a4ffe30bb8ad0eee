import type { OAuthPlan } from "../../../plan/http.js";
import type { TokenFetch, TokenNeed } from "../auth/renewal.js";
import { renderGrant } from "../auth/token-request.js";
import type { HttpReply, HttpRequest } from "../message.js";
import { MOST_ERROR_BYTES } from "../send.js";
import { statusFailure } from "../status-error.js";
import type { HttpCall, Layer, Send } from "./layer.js";

function needOf(plan: OAuthPlan, { input, context, services }: HttpCall): TokenNeed {
  return { plan, grant: renderGrant(plan, input), context, store: services.tokenStore };
}

/** What stays the same of a refresh token while it is replaced. Undefined if the tool has none. */
export async function tokenLineOf(call: HttpCall): Promise<string | undefined> {
  const { auth } = call.plan;
  if (auth?.type !== "oauth2" || !auth.refreshToken) return undefined;
  const need = needOf(auth, call);
  return need.grant.refreshToken ? call.services.tokens.identify(need) : undefined;
}

/** Adds a bearer token, which it fetches with `sendTokenRequest`. */
export const oauth =
  (sendTokenRequest: Send): Layer =>
  (next) => {
    async function sendWithToken(request: HttpRequest, auth: OAuthPlan, call: HttpCall): Promise<HttpReply> {
      const { tokens } = call.services;
      const need = needOf(auth, call);
      const fetchToken: TokenFetch = async (tokenRequest, control) => {
        const reply = await sendTokenRequest(tokenRequest, { ...call, control, maxBytes: MOST_ERROR_BYTES });
        if (reply.status >= 400) throw await statusFailure(reply, control.clock);
        return reply;
      };
      let token = "";
      const authorized = async (rejected?: string) => {
        token = await tokens.obtain(need, fetchToken, rejected);
        return { ...request.headers, authorization: `Bearer ${token}` };
      };
      // A token may expire while its request waits under a rate limit, so it is read again afterwards.
      const send = async (rejected?: string) =>
        next({ ...request, headers: await authorized(rejected), headersAfterWait: authorized }, call);
      let reply = await send();
      // A 401 means that nothing was done, so even a write may go again with a new token.
      if (reply.status === 401) reply = await send(token);
      if (reply.status === 403) await tokens.distrust(need, token);
      return reply;
    }

    return (request, call) => {
      const { auth } = call.plan;
      const needsToken = auth?.type === "oauth2" && !request.foreign && !request.headers.authorization;
      return needsToken ? sendWithToken(request, auth, call) : next(request, call);
    };
  };
