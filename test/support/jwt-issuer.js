// A small issuer of JWT access tokens on loopback, with discovery and keys that can be rotated.
import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair, SignJWT } from "jose";

export const AUDIENCE = "https://tools.example.com/mcp";

export async function startIssuer({ path = "", metadataPath = "/.well-known/oauth-authorization-server" } = {}) {
  let key;
  let issued = 0;
  const server = createServer((request, response) => {
    issuer.requests.push(request.url);
    const metadata = { issuer: issuer.url, jwks_uri: `${origin}/keys`, ...issuer.metadata };
    const document = { [metadataPath]: metadata, "/keys": { keys: [key.jwk] } }[request.url];
    response.writeHead(issuer.isDown ? 502 : document ? 200 : 404).end(JSON.stringify(document));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const issuer = {
    url: origin + path,
    requests: [],
    isDown: false,
    metadata: {},
    async rotate(kid = crypto.randomUUID()) {
      const { privateKey, publicKey } = await generateKeyPair("ES256");
      key = { privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
    },
    claims: (more) => ({
      iss: issuer.url,
      aud: AUDIENCE,
      sub: "42",
      exp: Date.now() / 1000 + 3600,
      jti: `${issued++}`,
      ...more,
    }),
    sign: (claims, header, privateKey = key.privateKey) =>
      new SignJWT(issuer.claims(claims))
        .setProtectedHeader({ alg: "ES256", typ: "at+jwt", kid: key.jwk.kid, ...header })
        .sign(privateKey),
    privateKey: () => key.privateKey,
    close: () => server.close().closeAllConnections(),
  };
  await issuer.rotate();
  return issuer;
}
