// A real authorization server on loopback, and a browser that signs in to it. Needs `npm ci --prefix e2e/identity`.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code";
const MOST_PAGES = 20;

/** Each of `clients` adds to this: a public client, which may be called back on any loopback port. */
const NATIVE_CLIENT = {
  application_type: "native",
  token_endpoint_auth_method: "none",
  grant_types: ["authorization_code", "refresh_token", DEVICE_GRANT],
  response_types: ["code"],
  redirect_uris: ["http://127.0.0.1/callback"],
};

/**
 * Anyone may sign in under any name, which becomes `sub`. A request with a `resource` gets an RS256 JWT for that audience,
 * with those of `scopes` that it asked for, and with `claimsOf(name)`. Clients may register themselves. Refresh tokens rotate.
 */
export async function startProvider({ clients = [], scopes = [], accessSeconds = 600, claimsOf = () => ({}) } = {}) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  const issuer = `http://127.0.0.1:${port}`;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const jwk = { ...privateKey.export({ format: "jwk" }), kid: randomUUID(), alg: "RS256", use: "sig" };
  const lasting = ["Grant", "IdToken", "Interaction", "RefreshToken", "Session", "DeviceCode", "ClientCredentials"];
  const provider = new Provider(issuer, {
    clients: clients.map((client) => ({ ...NATIVE_CLIENT, ...client })),
    scopes: ["openid", "offline_access", ...scopes],
    jwks: { keys: [jwk] },
    cookies: { keys: [randomUUID()] },
    ttl: { ...Object.fromEntries(lasting.map((name) => [name, 3600])), AccessToken: accessSeconds },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    extraTokenClaims: (_, { accountId }) => claimsOf(accountId),
    issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    features: {
      clientCredentials: { enabled: true },
      deviceFlow: { enabled: true },
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: {
        enabled: true,
        useGrantedResource: () => true,
        getResourceServerInfo: (_, audience) => ({ audience, scope: scopes.join(" "), accessTokenFormat: "jwt" }),
      },
    },
  });
  const grants = [];
  provider.on("grant.saved", (grant) => grants.push(grant));
  server.on("request", provider.callback());
  return {
    issuer,
    provider,
    /** The private key, to make tokens that the provider would not. */
    jwk,
    /** As when a user withdraws consent. */
    revoke: (name) => Promise.all(grants.filter(({ accountId }) => accountId === name).map((grant) => grant.destroy())),
    stop() {
      server.closeAllConnections();
      return new Promise((done) => server.close(done));
    },
    resume: () => once(server.listen(port, "127.0.0.1"), "listening"),
  };
}

function formIn(page) {
  const [, action, inside] = /<form[^>]* action="([^"]*)"[^>]*>(.*?)<\/form>/s.exec(page) ?? [];
  if (action === undefined) return undefined;
  const hidden = [...inside.matchAll(/type="hidden" name="([^"]*)" value="([^"]*)"/g)];
  return { action, inside, fields: Object.fromEntries(hidden.map(([, name, value]) => [name, value])) };
}

/**
 * Opens `address` in a new browser, signs in as `name`, and consents unless told to `deny`. Gives the address outside the
 * provider that it is sent on to, without going there. The device flow, with its `userCode`, ends on a page and gives nothing.
 */
export async function signInAt(address, name, { deny = false, userCode } = {}) {
  const cookies = new Map();
  let url = new URL(address);
  const { origin } = url;
  let body;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    if (url.origin !== origin) return url.href;
    const headers = { cookie: [...cookies].map((cookie) => cookie.join("=")).join("; ") };
    const reply = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const cookie of reply.headers.getSetCookie()) cookies.set(.../^([^=]*)=([^;]*)/.exec(cookie).slice(1));
    const page = await reply.text();
    body = undefined;
    if (reply.headers.has("location")) {
      url = new URL(reply.headers.get("location"), url);
      continue;
    }
    if (/Sign-in Success|request was interrupted/.test(page)) return undefined;
    const form = formIn(page);
    if (!form) throw new Error(`HTTP ${reply.status} at ${url.pathname}: ${page.replace(/<style.*<\/style>/s, "")}`);
    if (deny && form.fields.prompt === "consent") {
      url = new URL(`${form.action}/abort`, url);
      continue;
    }
    if (form.fields.prompt === "login") Object.assign(form.fields, { login: name, password: "any" });
    if (form.inside.includes('name="user_code"')) form.fields.user_code ??= userCode;
    url = new URL(form.action, url);
    body = new URLSearchParams(form.fields);
  }
  throw new Error(`Still at ${url.pathname} after ${MOST_PAGES} pages.`);
}
