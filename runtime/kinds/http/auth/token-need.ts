// What each type of auth asks of the token machinery.
import type { CallControl } from "../../../call/call-control.js";
import type { CallContext } from "../../../context/call-context.js";
import type { TokenSource } from "../../../context/token-source.js";
import type { TokenStore } from "../../../core/api.js";
import type { ToolFailure } from "../../../core/failure.js";
import type { Soon } from "../../../core/soon.js";
import type { JwtPlan, OAuthPlan, SessionPlan, TokenPlan } from "../../../plan/http.js";
import type { RenderInput } from "../../../templates/template.js";
import type { IssuedToken } from "../../../tokens/token-line.js";
import type { Credential } from "../../../tokens/token-lines.js";
import type { HttpReply, HttpRequest } from "../message.js";
import { TOKEN_STAND_IN } from "../stand-ins.js";
import { credentialOf, type Grant, readToken, renderGrant, slotOf, tokenRequest } from "./token-request.js";

/** Sends a token request under its own control. */
export type TokenFetch = (request: HttpRequest, control: CallControl) => Promise<HttpReply>;

export interface Refresh {
  plan: OAuthPlan;
  grant: Grant;
}

/** A call's need of a token. */
export interface TokenNeed {
  credential: Credential;
  slot: string;
  /** Who gives the token, and what getting it is called, for messages. */
  issuer: string;
  activity: string;
  /** Present if a refresh token is spent on it. */
  refresh?: Refresh | undefined;
  context: CallContext;
  store: TokenStore | undefined;
  /** `refreshToken` is the newest of the line. */
  issue(
    fetch: TokenFetch,
    control: CallControl,
    refreshToken: string,
  ): Promise<IssuedToken & { failure?: ToolFailure }>;
}

type Needing = Pick<TokenNeed, "context" | "store">;

function oauthNeed(plan: OAuthPlan, input: RenderInput, { context, store }: Needing): TokenNeed {
  const grant = renderGrant(plan, input);
  return {
    credential: credentialOf(grant),
    slot: slotOf(grant),
    issuer: grant.origin,
    activity: `Getting an OAuth token from ${grant.origin}`,
    refresh: grant.refreshToken ? { plan, grant } : undefined,
    context,
    store,
    issue(fetch, control, refreshToken) {
      const request = tokenRequest({ ...grant, refreshToken });
      context.secrets.remember(request.headers.authorization?.slice("Basic ".length));
      return fetch({ ...request, isRepeatable: !grant.refreshToken }, control).then(readToken);
    },
  };
}

export async function sourceOf(plan: SessionPlan | JwtPlan, context: CallContext): Promise<TokenSource> {
  const { host } = context;
  const accessToken = host.resource(TOKEN_STAND_IN)?.(plan.type);
  if (accessToken)
    return { identity: plan.type, isSecret: false, issue: async () => ({ accessToken, lifetimeMs: Infinity }) };
  return plan.type === "jwt" ? host.part("jwt")(plan, context) : host.part("session")(plan, context);
}

async function sourcedNeed(
  plan: SessionPlan | JwtPlan,
  input: RenderInput,
  { context, store }: Needing,
): Promise<TokenNeed> {
  const source = await sourceOf(plan, context);
  const grant = plan.type === "jwt" && plan.tokenUrl ? renderGrant(plan, input) : undefined;
  const issuer = plan.type === "session" ? plan.tool : grant?.origin;
  return {
    credential: { client: JSON.stringify([plan.type, source.identity, grant]), refreshToken: "" },
    slot: "only",
    issuer: issuer ?? "",
    activity: grant ? `Getting a token from ${issuer}` : issuer ? `Logging in with ${issuer}` : "Signing a JWT",
    context,
    // A JWT is quicker to sign again than to store.
    store: issuer && source.isSecret ? store : undefined,
    async issue(fetch, control) {
      const issued = await source.issue(control);
      if (!grant) return issued;
      context.secrets.remember(issued.accessToken);
      return readToken(await fetch({ ...tokenRequest(grant, issued.accessToken), isRepeatable: true }, control));
    },
  };
}

export const needOf = (plan: TokenPlan, input: RenderInput, needing: Needing): Soon<TokenNeed> =>
  plan.type === "oauth2" ? oauthNeed(plan, input, needing) : sourcedNeed(plan, input, needing);
