// Finds out how to sign in to a server that answers 401, as the `auth` of its service.
import {
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type FetchLike,
  registerClient,
} from "@modelcontextprotocol/client";
import { compact, type Fields } from "../../runtime/core/json/value.js";
import { isLoopback } from "../../runtime/integrations/mcp/hosts.js";
import { asList, asText, unlessBlank } from "../importing/values.js";
import { templateOf } from "../samples/marks.js";

export interface SignIn {
  /** Without `client_id`. */
  auth: Fields;
  issuer: string;
  /** Gives the id of a new public client, if the issuer lets anyone have one. */
  register(): Promise<string | undefined>;
}

const asLiteral = (text: string) => templateOf(text.replace(/[\ufdd0-\ufdd2]/g, ""), String);

/** Undefined if the server does not say, or names an address that is not safe to use. */
export async function discoverSignIn(server: URL, send: FetchLike): Promise<SignIn | undefined> {
  const isLocal = ({ hostname }: URL) => isLoopback(hostname);
  const checked = (stated: unknown) => {
    const address = new URL(String(stated));
    if (isLocal(address) ? isLocal(server) && /^https?:$/.test(address.protocol) : address.protocol === "https:")
      return address.href;
    throw new Error("The address is not safe.");
  };
  const fetchFn: FetchLike = async (address, init) => send(checked(address), { ...init, redirect: "manual" });
  try {
    const refusal = await fetchFn(server, {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
    });
    await refusal.body?.cancel();
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(refusal);
    const found = await discoverOAuthServerInfo(server, { ...compact({ resourceMetadataUrl }), fetchFn });
    const { authorizationServerUrl: issuer, authorizationServerMetadata: metadata, resourceMetadata } = found;
    if (!metadata) return undefined;
    const resource = resourceMetadata?.resource ?? server.origin + server.pathname;
    // Otherwise a server could be sent a token that is meant for another.
    if (new URL(resource).origin !== server.origin) return undefined;
    const device = (metadata as Fields).device_authorization_endpoint;
    const offline = asList(metadata.scopes_supported).filter((name) => name === "offline_access");
    const wanted = scope?.split(" ") ?? resourceMetadata?.scopes_supported ?? [];
    const scopes = wanted.length > 0 ? [...new Set([...wanted, ...offline].map(asText))].filter(Boolean) : [];
    const auth = compact({
      type: "oauth2",
      authorization_url: asLiteral(checked(metadata.authorization_endpoint)),
      device_url: device ? asLiteral(checked(device)) : undefined,
      token_url: asLiteral(checked(metadata.token_endpoint)),
      issuer:
        (metadata as Fields).authorization_response_iss_parameter_supported === true
          ? asLiteral(metadata.issuer)
          : undefined,
      scopes: unlessBlank(scopes.filter((name) => /^[!#-[\]-z|~]+$/.test(name))),
      params: { resource: asLiteral(resource) },
    });
    const clientMetadata = {
      client_name: "hermes-compile",
      application_type: "native",
      redirect_uris: ["http://127.0.0.1/callback"],
      token_endpoint_auth_method: "none",
      response_types: ["code"],
      grant_types: [
        "authorization_code",
        "refresh_token",
        ...(device ? ["urn:ietf:params:oauth:grant-type:device_code"] : []),
      ],
    };
    const register = async () => {
      const client =
        metadata.registration_endpoint &&
        (await registerClient(issuer, { metadata, clientMetadata, fetchFn }).catch(() => {}));
      return client && !client.client_secret ? asLiteral(client.client_id) : undefined;
    };
    return { auth, issuer: checked(issuer), register };
  } catch {
    return undefined;
  }
}
