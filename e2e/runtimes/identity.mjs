// Routes of an authorization server that checks PKCE and rotates refresh tokens, and of an API that takes its tokens.
import { createHash, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const json = (value, status) => ({
  status,
  headers: { "content-type": "application/json" },
  body: JSON.stringify(value),
});
const [grants, accessTokens] = [new Map(), new Map()];

/** What the user's browser would bring back from `url`. */
export function consent(url, user) {
  const [asked, code] = [new URL(url).searchParams, randomUUID()];
  grants.set(code, { user, challenge: asked.get("code_challenge") });
  return `${asked.get("redirect_uri")}?${new URLSearchParams({ code, state: asked.get("state") })}`;
}

export const expireAccessTokens = () => accessTokens.clear();

export const IDENTITY_ROUTES = {
  "/device": ({ elsewhere }) => {
    const code = randomUUID();
    grants.set(code, { user: "device" });
    return json({ device_code: code, user_code: "ABCD", verification_uri: elsewhere, expires_in: 60, interval: 1 });
  },
  "/user-token": ({ body }) => {
    const form = new URLSearchParams(`${body}`);
    const code = form.get("code") ?? form.get("device_code") ?? form.get("refresh_token");
    const { user, challenge } = grants.get(code) ?? {};
    const proof = createHash("sha256").update(`${form.get("code_verifier")}`);
    if (!grants.delete(code) || (challenge && challenge !== proof.digest("base64url")))
      return json({ error: "invalid_grant" }, 400);
    const [access_token, refresh_token] = [randomUUID(), randomUUID()];
    accessTokens.set(access_token, user);
    grants.set(refresh_token, { user });
    return sleep(100, json({ access_token, refresh_token, token_type: "Bearer", expires_in: 3600 }));
  },
  "/me": ({ headers }) => {
    const user = accessTokens.get(headers.authorization?.replace("Bearer ", ""));
    return user ? json({ user }) : { status: 401 };
  },
};
