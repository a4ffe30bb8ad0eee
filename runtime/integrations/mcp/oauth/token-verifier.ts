import { createHash } from "node:crypto";
import { OAuthError, OAuthErrorCode } from "@modelcontextprotocol/server";
import { decodeProtectedHeader } from "jose/decode/protected_header";
import { JWKSMultipleMatchingKeys, JWKSNoMatchingKey, JWSSignatureVerificationFailed } from "jose/errors";
import { jwtVerify } from "jose/jwt/verify";
import { parseKeepingDigits } from "../../../core/json/exact-numbers.js";
import type { Fields } from "../../../core/json/value.js";
import { type IssuerKeys, IssuerUnavailable, type KeySet } from "./issuer-keys.js";

/** None with a shared secret, for which a public key could be passed off. */
const ALGORITHMS = ["RS", "PS", "ES"]
  .flatMap((family) => [256, 384, 512].map((bits) => family + bits))
  .concat("EdDSA", "Ed25519");
const ACCESS_TYPE = /^(?:application\/)?at\+jwt$/i;
/** Most issuers give every token this type, or none. */
const GENERAL_TYPE = /^(?:application\/)?jwt$/i;
/** For `nbf`, as the issuer's clock may be ahead. An expiry gets none. */
const TOLERANCE_S = 5;
const MOST_REMEMBERED = 4_096;

const NOT_FOR_ACCESS = "The token is not an access token";
const EXPIRED = "The token has expired";
const CLAIM_FAULTS: Record<string, string> = {
  iss: "The token is from another issuer",
  aud: "The token is meant for another audience",
  exp: "The token has expired, or has no expiry",
  nbf: "The token is not valid yet",
};

/** The bearer of a verified token. */
export interface User {
  subject: string;
  claims: Readonly<Fields>;
  scopes: readonly string[];
  expiresAt: number;
}

/** No message holds any part of the token. */
export const invalidToken = (message: string) => new OAuthError(OAuthErrorCode.InvalidToken, message);

function headerOf(token: string) {
  try {
    return decodeProtectedHeader(token);
  } catch {
    throw invalidToken("The token is not a JWT");
  }
}

/** For a token whose header does not say: the marks of Keycloak and Cognito, then those of ID and logout tokens. */
function isForAccess({ typ, token_use, nonce, at_hash, c_hash, events }: Fields): boolean {
  const stated = typ ?? token_use;
  if (stated !== undefined) return typeof stated === "string" && /^(?:bearer|access)$/i.test(stated);
  return (nonce ?? at_hash ?? c_hash ?? events) === undefined;
}

/** jose rounds an id beyond 2^53, which would make it another user's. */
const exactClaims = (token: string) =>
  parseKeepingDigits(Buffer.from(token.split(".")[1] as string, "base64url").toString()) as Fields;

const scopesIn = (claim: unknown) =>
  [claim].flat().flatMap((entry) => (typeof entry === "string" ? entry.split(" ").filter(Boolean) : []));

/** Checks JWT access tokens. It throws an `OAuthError` for a bad one, or `IssuerUnavailable`. */
export class TokenVerifier {
  readonly #keys: IssuerKeys;
  readonly #audience: string[];
  /** By the token's digest, oldest first. */
  readonly #verified = new Map<string, User>();

  constructor(keys: IssuerKeys, audience: string) {
    this.#keys = keys;
    // Clients ask for https://host as https://host/, and some the other way round.
    const { href, origin, pathname } = new URL(audience);
    this.#audience = [audience, href, ...(pathname === "/" ? [origin] : [])];
  }

  async verify(token: string): Promise<User> {
    const key = createHash("sha256").update(token).digest("base64");
    const known = this.#verified.get(key);
    const user = known ?? (await this.#read(token));
    if (user.expiresAt <= Date.now()) {
      this.#verified.delete(key);
      throw invalidToken(EXPIRED);
    }
    if (!known) this.#verified.set(key, user);
    if (this.#verified.size > MOST_REMEMBERED) this.#verified.delete(this.#verified.keys().next().value as string);
    return user;
  }

  async #read(token: string): Promise<User> {
    const { alg = "", typ = "JWT" } = headerOf(token);
    if (!ALGORITHMS.includes(alg)) throw invalidToken("The token is not signed with a public-key algorithm");
    const isMarked = typeof typ === "string" && ACCESS_TYPE.test(typ);
    if (!isMarked && !(typeof typ === "string" && GENERAL_TYPE.test(typ))) throw invalidToken(NOT_FOR_ACCESS);
    const payload = await this.#checkWithNewestKeys(token).catch((thrown) => {
      if (thrown instanceof IssuerUnavailable) throw thrown;
      const { claim } = thrown as { claim?: string };
      if (claim) throw invalidToken(CLAIM_FAULTS[claim] ?? "The token has a claim that is not valid");
      throw invalidToken("The token is not signed by a key of the issuer");
    });
    if (!isMarked && !isForAccess(payload)) throw invalidToken(NOT_FOR_ACCESS);
    if (payload.cnf !== undefined) throw invalidToken("The token is bound to a key, so it is no bearer token");
    const claims = Object.freeze(exactClaims(token));
    const subject = typeof claims.sub === "number" ? String(claims.sub) : claims.sub;
    if (typeof subject !== "string" || !subject) throw invalidToken("The token has no sub to say whose it is");
    return { subject, claims, scopes: scopesIn(claims.scope ?? claims.scp), expiresAt: (payload.exp as number) * 1000 };
  }

  async #checkWithNewestKeys(token: string): Promise<Fields> {
    const keys = await this.#keys.current();
    try {
      return await this.#check(token, keys);
    } catch (thrown) {
      if (thrown instanceof JWKSNoMatchingKey) return this.#check(token, await this.#keys.refresh());
      if (!(thrown instanceof JWSSignatureVerificationFailed)) throw thrown;
      // A new key may have the id of the old one, or none.
      return this.#check(token, await this.#keys.refresh().catch(() => Promise.reject(thrown)));
    }
  }

  async #check(token: string, { issuer, find }: KeySet): Promise<Fields> {
    const audience = this.#audience;
    const rules = { issuer, audience, algorithms: ALGORITHMS, requiredClaims: ["exp"], clockTolerance: TOLERANCE_S };
    try {
      return (await jwtVerify(token, find, rules)).payload;
    } catch (thrown) {
      if (!(thrown instanceof JWKSMultipleMatchingKeys)) throw thrown;
      for await (const key of thrown) {
        try {
          return (await jwtVerify(token, key, rules)).payload;
        } catch (failure) {
          if (!(failure instanceof JWSSignatureVerificationFailed)) throw failure;
        }
      }
      throw new JWSSignatureVerificationFailed();
    }
  }
}
