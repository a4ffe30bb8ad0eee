import { ToolFailure } from "../../../core/failure.js";
import { type Fields, isRecord } from "../../../core/json/value.js";
import type { OAuthPlan } from "../../../plan/http.js";
import { decodeText, jsonOrText } from "../../../readers/decode.js";
import { decompress } from "../../../readers/decompress.js";
import { summarizeBody } from "../../../result/error-body.js";
import { toText } from "../../../templates/helpers.js";
import type { RenderInput } from "../../../templates/template.js";
import { renderEntries } from "../../../templates/value-tree.js";
import { digestOf } from "../../../tokens/sealed-entry.js";
import type { IssuedToken } from "../../../tokens/token-line.js";
import type { Credential } from "../../../tokens/token-lines.js";
import { type HttpReply, type HttpRequest, headerOf } from "../message.js";
import { joinPath } from "../query.js";
import { MOST_ERROR_BYTES } from "../send.js";
import { renderUrl } from "../url.js";
import { basicAuthorization, renderCredential } from "./static-auth.js";

/** An OAuth client's settings, with their variables read. */
export interface Grant {
  origin: string;
  path: string;
  clientId: string;
  clientSecret: string;
  clientInBody: boolean;
  scope: string;
  refreshToken: string;
  /** More fields of the request, by their names in order. */
  params: [name: string, value: string][];
}

/** A list repeats its name, and an empty value is optional and unset. */
function renderParams({ params = [] }: Pick<OAuthPlan, "params">, input: RenderInput): Grant["params"] {
  return Object.entries(renderEntries(params, input))
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .flatMap(([name, values]) => [values].flat().map((value): [string, string] => [name, toText(value)]))
    .filter(([, value]) => value !== "");
}

export function renderGrant(plan: Partial<Omit<OAuthPlan, "type">>, input: RenderInput): Grant {
  const { origin = "", path = "", query = [] } = renderUrl(plan.tokenUrl ?? [], input) ?? {};
  const [clientId = "", clientSecret = "", scope = "", refreshToken = ""] = [
    plan.clientId,
    plan.clientSecret,
    plan.scope,
    plan.refreshToken,
  ].map((template) => renderCredential(template, input));
  return {
    origin,
    path: joinPath(path, query),
    clientId,
    clientSecret,
    clientInBody: plan.clientInBody === true,
    scope,
    refreshToken,
    params: renderParams(plan, input),
  };
}

/** A refresh token outlives a client's secret, and serves every scope. Without one, each of those has its own line. */
export function credentialOf({ origin, path, clientId, clientSecret, scope, refreshToken, params }: Grant): Credential {
  const client = [origin + path, clientId, ...(refreshToken ? [] : [clientSecret, scope, ...params])];
  return { client: JSON.stringify(client), refreshToken };
}

/** Which of a line's access tokens the grant asks for. */
export const slotOf = ({ scope, clientSecret, refreshToken, params }: Grant) =>
  refreshToken ? digestOf(scope, clientSecret, ...params.flat()) : "only";

/** `assertion` is a signed JWT. */
export function tokenRequest(
  { origin, path, clientId, clientSecret, clientInBody, scope, refreshToken, params }: Grant,
  assertion?: string,
): HttpRequest {
  const form = new URLSearchParams({ grant_type: "client_credentials" });
  const fields: Grant["params"] = assertion
    ? [
        ["grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"],
        ["assertion", assertion],
      ]
    : refreshToken
      ? [
          ["grant_type", "refresh_token"],
          ["refresh_token", refreshToken],
        ]
      : [];
  for (const [name, value] of fields) form.set(name, value);
  const headers: Record<string, string> = {
    "content-type": "application/x-www-form-urlencoded",
    accept: "application/json",
    "accept-encoding": "identity",
  };
  if (scope) form.set("scope", scope);
  // RFC 6749 has both parts form-encoded before they are joined.
  if (clientSecret && !clientInBody)
    headers.authorization = basicAuthorization([clientId, clientSecret].map(encodeURIComponent).join(":"));
  else if (!assertion) form.set("client_id", clientId);
  if (clientSecret && clientInBody) form.set("client_secret", clientSecret);
  for (const [name, value] of params) form[name === "grant_type" ? "set" : "append"](name, value);
  return { method: "POST", origin, path, headers, body: form.toString() };
}

/** JSON, or the form that older servers send, whatever either is labelled. */
export async function fieldsIn(reply: HttpReply): Promise<Fields> {
  const bytes = await decompress(reply.body, headerOf(reply, "content-encoding") ?? "", MOST_ERROR_BYTES);
  const parsed = jsonOrText(decodeText(bytes, headerOf(reply, "content-type") ?? ""));
  if (typeof parsed === "string") return Object.fromEntries(new URLSearchParams(parsed.trim()));
  return isRecord(parsed) ? parsed : {};
}

/** A reply with no usable access token has a `failure`, and may still have replaced the refresh token. */
export async function readToken(reply: HttpReply): Promise<IssuedToken & { failure?: ToolFailure }> {
  const { status } = reply;
  const {
    access_token: accessToken,
    expires_in: seconds,
    refresh_token: refreshToken,
    error,
    error_description,
  } = await fieldsIn(reply);
  const next = typeof refreshToken === "string" && refreshToken ? refreshToken : undefined;
  if (status >= 300 || typeof accessToken !== "string" || !/^[!-~]+$/.test(accessToken)) {
    // Only the error fields are shown: the rest may hold a token that is not yet known to be secret.
    const detail = error ? ` ${summarizeBody({ error, error_description })}` : "";
    const message = `The reply (HTTP ${status}) holds no usable access_token.${detail}`;
    return {
      accessToken: "",
      lifetimeMs: 0,
      refreshToken: next,
      failure: new ToolFailure("invalid_response", message),
    };
  }
  return {
    accessToken,
    // With no lifetime stated, it lasts until a 401 or a 403.
    lifetimeMs: /^\d+(?:\.\d+)?$/.test(String(seconds)) ? Number(seconds) * 1000 : Infinity,
    refreshToken: next,
  };
}
