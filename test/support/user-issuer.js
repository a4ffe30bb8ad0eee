import { createHash, randomUUID } from "node:crypto";

/**
 * An authorization server and its API, as a function from a request to a reply. It checks PKCE, rotates refresh tokens,
 * and revokes a grant whose old token or code comes again. `/me` and `/records` answer for the token's owner.
 */
export function userIssuer() {
  const [codes, access, refresh] = [new Map(), new Map(), new Map()];
  const issuer = { refreshes: 0, reuses: 0, issued: [], seconds: 3600, grants: new Map(), device: undefined };
  const refuse = (error) => ({ status: 400, json: { error } });

  function tokensFor(grant) {
    const json = { access_token: randomUUID(), refresh_token: randomUUID(), expires_in: issuer.seconds };
    Object.assign(grant, { access: json.access_token, refresh: json.refresh_token });
    access.set(json.access_token, grant);
    refresh.set(json.refresh_token, grant);
    issuer.issued.push(json.access_token, json.refresh_token);
    return { json };
  }

  function grantTo(user) {
    issuer.grants.set(user, { user });
    return tokensFor(issuer.grants.get(user));
  }

  function token(form) {
    if (form.has("device_code"))
      return issuer.device.error ? { json: { error: issuer.device.error } } : grantTo(issuer.device.user);
    if (form.has("code")) {
      const { user, query } = codes.get(form.get("code")) ?? {};
      codes.delete(form.get("code"));
      issuer.issued.push(form.get("code_verifier"));
      const challenge = createHash("sha256").update(form.get("code_verifier")).digest("base64url");
      const fits = challenge === query?.get("code_challenge") && form.get("redirect_uri") === query.get("redirect_uri");
      return fits ? grantTo(user) : refuse("invalid_grant");
    }
    const grant = refresh.get(form.get("refresh_token"));
    if (grant && grant.refresh !== form.get("refresh_token")) {
      issuer.reuses++;
      grant.isRevoked = true;
    }
    if (!grant || grant.isRevoked) return refuse("invalid_grant");
    issuer.refreshes++;
    return tokensFor(grant);
  }

  return Object.assign(issuer, {
    /** The callback's address, once `user` has consented at `address`. */
    consent(address, user) {
      const [query, code] = [new URL(address).searchParams, randomUUID()];
      codes.set(code, { user, query });
      issuer.issued.push(code);
      return `${query.get("redirect_uri")}?${new URLSearchParams({ code, state: query.get("state") })}`;
    },
    /** The user's access token stops working. */
    expire(user) {
      issuer.grants.get(user).access = undefined;
    },
    answer({ path, query, headers, body }) {
      if (path === "/token") return token(new URLSearchParams(body));
      // As GitHub and Google do it: a form, and their own name for the address.
      if (path === "/device")
        return {
          body: "device_code=device-secret&user_code=AB-12&verification_url=https://a.example/&expires_in=60&interval=0.01",
        };
      const bearer = headers.authorization?.slice("Bearer ".length);
      const grant = access.get(bearer);
      if (!grant || grant.isRevoked || grant.access !== bearer) return { status: 401, json: {} };
      if (path === "/echo") return { json: { bearer, refresh: grant.refresh } };
      if (path !== "/records") return { json: { user: grant.user } };
      const page = Number(query.get("after") ?? 0);
      return { json: { items: [`${grant.user}/${page}`], next: page < 2 ? String(page + 1) : null } };
    },
  });
}
