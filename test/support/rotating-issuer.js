import { startServer } from "./server.js";

export const ROTATING_AUTH = {
  type: "oauth2",
  token_url: "${API}/token",
  client_id: "app",
  client_secret: "${APP_SECRET}",
  refresh_token: "${REFRESH}",
};

export const firstTokenOf = (user) => `refresh-of-${user}-0`;

/**
 * An API that rotates refresh tokens as a strict server does: using a spent one revokes that user's grant for good.
 * Every other path takes the user's newest access token, and answers with `api.reply(user, request)`.
 */
export async function startRotatingApi({ lifetime = 3600, beforeIssue } = {}) {
  const [rotations, revoked] = [new Map(), new Set()];
  const api = await startServer(async (request) => {
    if (request.path !== "/token") {
      const [, user, serial] = /^Bearer access-of-(.+)-(\d+)$/.exec(request.headers.authorization) ?? [];
      const isValid = !revoked.has(user) && Number(serial) > (api.expired.get(user) ?? 0);
      return isValid ? api.reply(user, request) : { status: 401 };
    }
    const [, user, serial] = /^refresh-of-(.+)-(\d+)$/.exec(new URLSearchParams(request.body).get("refresh_token"));
    if (Number(serial) !== (rotations.get(user) ?? 0)) revoked.add(user);
    if (revoked.has(user)) return { status: 400, json: { error: "invalid_grant" } };
    const next = Number(serial) + 1;
    rotations.set(user, next);
    await beforeIssue?.();
    const tokens = { access_token: `access-of-${user}-${next}`, refresh_token: `refresh-of-${user}-${next}` };
    return { json: { ...tokens, expires_in: lifetime } };
  });
  return Object.assign(api, {
    rotations,
    revoked,
    expired: new Map(),
    reply: (user) => ({ json: { user } }),
    /** Makes the access tokens that the user has so far invalid. */
    expire: (user) => api.expired.set(user, rotations.get(user)),
    envOf: (user) => ({ API: api.url, APP_SECRET: "app-secret-value", REFRESH: firstTokenOf(user) }),
  });
}
