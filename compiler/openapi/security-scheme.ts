// The Security Scheme object, as an `auth` with named variables.
import { compact, type Fields } from "../../runtime/core/json/value.js";
import { joinSentences, plainProse, withoutVariables } from "../importing/prose.js";
import { unlessBroken } from "../importing/references.js";
import { asRecord, asText } from "../importing/values.js";
import { type Variables, variableText } from "../importing/variables.js";
import type { ApiDocument } from "./document.js";
import { isDemoHost, isWholeAddress, resolveAddress } from "./server.js";
import { upgradeScheme } from "./swagger.js";

/** In the order of preference, where a document offers a choice. */
const KINDS = ["bearer", "authorization", "header_key", "client", "access_token", "basic", "other_key"] as const;

export interface Scheme {
  name: string;
  kind: (typeof KINDS)[number];
  fields: Fields;
}

export const rankOf = ({ kind }: Scheme) => KINDS.indexOf(kind);

function kindOf({ type, scheme, name, in: place, flows }: Fields): Scheme["kind"] | undefined {
  const [family, method] = [asText(type).toLowerCase(), asText(scheme).toLowerCase()];
  // Digest and its kin answer a challenge, which a fixed header cannot.
  if (family === "http")
    return method === "bearer" || method === "basic"
      ? method
      : /digest|negotiate|ntlm/.test(method)
        ? undefined
        : "authorization";
  if (family === "oauth2") return asRecord(asRecord(flows).clientCredentials).tokenUrl ? "client" : "access_token";
  if (family === "openidconnect") return "access_token";
  if (family !== "apikey" || !/^[\w.[\]$-]+$/.test(asText(name)) || !/^(?:header|query|cookie)$/.test(asText(place)))
    return undefined;
  if (place !== "header") return "other_key";
  return /^authorization$/i.test(asText(name))
    ? "authorization"
    : /key|token|auth/i.test(asText(name))
      ? "header_key"
      : "other_key";
}

/** Those that can be used, by name. */
export function schemesOf({ root, references }: ApiDocument): Map<string, Scheme> {
  const stated = unlessBroken(() =>
    references.resolve(references.resolve(root.components).securitySchemes ?? root.securityDefinitions),
  );
  return new Map(
    Object.entries(stated ?? {}).flatMap(([name, value]) => {
      const fields = upgradeScheme(unlessBroken(() => references.resolve(value)) ?? {});
      const kind = kindOf(fields);
      return kind ? [[name, { name, kind, fields }] as const] : [];
    }),
  );
}

/** A key has one variable, whether a scheme or a parameter describes it. */
export const keyOwner = (key: Fields) => `key ${asText(key.in)} ${asText(key.name).toLowerCase()}`;

export interface SchemeUse {
  variables: Variables;
  optional: boolean;
  scopes: string[];
  /** What a relative token address is relative to. */
  server: string;
}

export function authOf({ name, kind, fields }: Scheme, { variables, optional, scopes, server }: SchemeUse): Fields {
  const variable = (role: string, about: string, owner = `${name} ${role}`) => {
    const told = joinSentences(about, plainProse(fields.description, 120));
    return variableText(variables.name(owner, told, role, `${name}_${role}`), optional);
  };
  if (kind === "bearer") return { type: "bearer", token: variable("token", "a bearer token") };
  if (kind === "basic")
    return {
      type: "basic",
      username: variable("username", "the user name"),
      password: variable("password", "the password"),
    };
  if (kind === "authorization") {
    const value = variable("authorization", "the whole Authorization header, with any word before the token");
    return { type: "api_key", name: "Authorization", value };
  }
  if (kind === "header_key" || kind === "other_key") {
    const value = variable(
      "api_key",
      `sent as the ${asText(fields.in)} parameter ${asText(fields.name)}`,
      keyOwner(fields),
    );
    return { type: "api_key", name: fields.name, in: fields.in, value };
  }
  // A client's credentials cannot be optional, but a token that the user brings can.
  if (kind === "access_token" || optional)
    return { type: "bearer", token: variable("access_token", "an OAuth access token") };
  const stated = asText(asRecord(asRecord(fields.flows).clientCredentials).tokenUrl);
  const address = resolveAddress(stated, isWholeAddress(server) ? `${server}/` : undefined);
  const isKnown = isWholeAddress(address) && !isDemoHost(address);
  const override = variables.name(
    `${name} oauth_url`,
    `${isKnown ? "in place of" : "the token address:"} ${address}`,
    "oauth_url",
    `${name}_oauth_url`,
  );
  return compact({
    type: "oauth2",
    token_url: `\${${override}${isKnown ? `:-${address}` : ""}}`,
    client_id: variable("client_id", "the OAuth client's id"),
    client_secret: variable("client_secret", "the OAuth client's secret"),
    scopes: scopes.length > 0 ? scopes.map(withoutVariables) : undefined,
  });
}
