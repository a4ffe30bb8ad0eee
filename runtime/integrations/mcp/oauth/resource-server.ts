import {
  bearerAuthChallengeResponse,
  getOAuthProtectedResourceMetadataUrl,
  OAuthError,
  OAuthErrorCode,
  type OAuthMetadata,
  oauthMetadataResponse,
} from "@modelcontextprotocol/server";
import { parseArguments, Unreadable } from "../../../arguments/parse.js";
import type { ContextValues } from "../../../core/api.js";
import { isRecord } from "../../../core/json/value.js";
import { scopeBehind } from "../../../registry/scope-behind.js";
import type { HandlerOptions, ServedRegistry, ViewChooser } from "../api.js";
import { Refusal } from "../http-access.js";
import { withoutEndSlash } from "./addresses.js";
import { contextFrom } from "./claims.js";
import { FETCHES, IssuerKeys, IssuerUnavailable } from "./issuer-keys.js";
import { scopesServed } from "./scope-rules.js";
import { invalidToken, TokenVerifier, type User } from "./token-verifier.js";
import { scopeToProtect, UserViews } from "./user-views.js";

const METADATA_PATH = "/.well-known/oauth-protected-resource";

/** The tools that a message or a batch calls. */
function toolsCalledBy(body: unknown, isSearch: boolean): string[] {
  return [body].flat().flatMap((message) => {
    const params = isRecord(message) && message.method === "tools/call" ? message.params : undefined;
    if (!isRecord(params)) return [];
    const named = isSearch && params.name === "tool_call" ? parseArguments(params.arguments) : params;
    return named instanceof Unreadable || typeof named.name !== "string" ? [] : [named.name];
  });
}

/** The server's part in OAuth, by MCP's authorization specification. It refuses by throwing the answer. */
export class ResourceServer {
  readonly #issuer: string;
  readonly #audience: URL;
  readonly #metadataUrl: string;
  readonly #verifier: TokenVerifier;
  readonly #views = new UserViews();
  readonly #scopes: () => string[];

  constructor(source: ServedRegistry | ViewChooser, options: HandlerOptions, report: (error: unknown) => void) {
    const { issuer, audience } = options as { issuer: string; audience: string };
    const scope = typeof source === "function" ? undefined : scopeToProtect(source);
    let served: { generation: number; scopes: string[] } | undefined;
    this.#scopes = () => {
      if (options.scopes || !scope) return [...(options.scopes ?? [])];
      const { generation } = scope.host.catalog;
      if (served?.generation !== generation) served = { generation, scopes: scopesServed(scope) };
      return served.scopes;
    };
    this.#issuer = issuer;
    this.#audience = new URL(audience);
    this.#metadataUrl = getOAuthProtectedResourceMetadataUrl(this.#audience);
    this.#verifier = new TokenVerifier(new IssuerKeys(issuer, report), audience);
  }

  /** The document of RFC 9728. Clients that got no challenge look for it under the audience's path, and then without. */
  metadataAt(path: string, method: string, requestedHeaders: string | undefined): Response | undefined {
    if (path !== METADATA_PATH && path !== METADATA_PATH + withoutEndSlash(this.#audience.pathname)) return undefined;
    const headers = new Headers(requestedHeaders ? { "access-control-request-headers": requestedHeaders } : {});
    const scopes = this.#scopes();
    return oauthMetadataResponse({ url: this.#metadataUrl, method, headers } as Request, {
      oauthMetadata: { issuer: this.#issuer } as OAuthMetadata,
      resourceServerUrl: this.#audience,
      scopesSupported: scopes.length > 0 ? scopes : undefined,
      // The options allow plain HTTP on loopback only, of which the library knows just two names.
      dangerouslyAllowInsecureIssuerUrl: true,
    });
  }

  #challenge(error: OAuthError, requiredScopes: readonly string[]): Response {
    return bearerAuthChallengeResponse(error, {
      requiredScopes: [...requiredScopes],
      resourceMetadataUrl: this.#metadataUrl,
    });
  }

  /** For a user whom the program gives no view. */
  unwelcome(): Response {
    return this.#challenge(invalidToken("The token's user may not use this server"), this.#scopes());
  }

  async authenticate(token: string | undefined): Promise<User> {
    if (token === undefined) {
      // By RFC 6750 this challenge has no error code, which the library's always has.
      const scope = this.#scopes().join(" ");
      const challenge = `Bearer resource_metadata="${this.#metadataUrl}"${scope && `, scope="${scope}"`}`;
      throw new Refusal(401, "A bearer token is required", { "www-authenticate": challenge });
    }
    try {
      return await this.#verifier.verify(token);
    } catch (thrown) {
      if (thrown instanceof OAuthError) throw this.#challenge(thrown, this.#scopes());
      if (!(thrown instanceof IssuerUnavailable)) throw thrown;
      // A 401 would have the client throw away a token that may be good.
      const message = `The token cannot be checked, because the issuer ${this.#issuer} is not available. Nothing was run. Try again`;
      throw new Refusal(503, message, { "retry-after": String(FETCHES.withinMs / 1000) });
    }
  }

  /** What a user's request runs on. The view is what keeps tools from them: the challenge only says how to get one. */
  authorize(user: User, chosen: ServedRegistry, body: unknown): { registry: ServedRegistry; context?: ContextValues } {
    const called = toolsCalledBy(body, !scopeBehind(chosen));
    const needed = new Set(called.flatMap((tool) => this.#views.challengeFor(chosen, user.scopes, tool) ?? []));
    if (needed.size > 0) {
      const message = `The call was not run: it needs the scope ${[...needed].join(" and ")}`;
      throw this.#challenge(new OAuthError(OAuthErrorCode.InsufficientScope, message), [...needed]);
    }
    const context = contextFrom(user.claims, scopeToProtect(chosen).host.catalog.layout.context);
    return { registry: this.#views.viewFor(chosen, user.scopes), context };
  }
}
