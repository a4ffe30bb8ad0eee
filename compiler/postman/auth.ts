// Postman's kinds of auth, as those of a tool.
import { compact, type Fields, getOwn } from "../../runtime/core/json/value.js";
import { asRecord, asText } from "../importing/values.js";
import type { Sample } from "../samples/sample.js";
import type { Scope } from "./scope.js";

export function authOf(stated: Fields, scope: Scope): Sample["auth"] {
  const type = asText(stated.type);
  const given = getOwn(stated, type);
  // Version 2.0 has a map, and 2.1 a list of keys and values.
  const settings = Array.isArray(given)
    ? Object.fromEntries(given.map(asRecord).map(({ key, value }) => [asText(key), value]))
    : asRecord(given);
  const optional = (key: string) => scope.mark(settings[key]) || undefined;
  // An export often leaves credentials out.
  const needed = (key: string) => optional(key) ?? `<${key}>`;
  const present = (auth: Fields) => compact(auth) as Sample["auth"];
  const apiKey = (name: string, value: string, inQuery: boolean) =>
    present({ type: "api_key", name, value, in: inQuery ? "query" : undefined });

  if (type === "" || type === "noauth") return undefined;
  if (type === "bearer") return { type, token: needed("token") };
  if (type === "basic")
    return {
      type,
      username: needed("username"),
      password: optional("username") ? (optional("password") ?? "") : needed("password"),
    };
  if (type === "apikey") {
    const name = asText(settings.key).replace(/\{\{(.*?)\}\}/g, (found, label) => scope.inputOf(label)?.value || found);
    if (name && !name.includes("{{")) return apiKey(name, needed("value"), settings.in === "query");
    scope.notes.add("the collection does not say under which name its API key is sent, so it has no auth");
    return undefined;
  }
  if (type === "awsv4")
    return present({
      type: "aws_sigv4",
      access_key: needed("accessKey"),
      secret_key: needed("secretKey"),
      session_token: optional("sessionToken"),
      region: optional("region") ?? "us-east-1",
      service: optional("service") ?? "execute-api",
    });
  if (type === "oauth2" && settings.grant_type === "client_credentials" && optional("accessTokenUrl"))
    return present({
      type,
      token_url: optional("accessTokenUrl"),
      client_id: needed("clientId"),
      client_secret: needed("clientSecret"),
      scopes: optional("scope")?.trim(),
      client_auth: settings.client_authentication === "body" ? "body" : undefined,
    });
  if (type === "oauth2") {
    const prefix = optional("headerPrefix")?.trim() ?? "Bearer";
    if (settings.addTokenTo === "queryParams") return apiKey("access_token", needed("accessToken"), true);
    if (!/^bearer$/i.test(prefix))
      scope.notes.add(`its token is sent after "Bearer", not after "${prefix.slice(0, 12)}"`);
    return { type: "bearer", token: needed("accessToken") };
  }
  scope.notes.add(`Postman's ${type.slice(0, 20)} auth is not carried over, so it has no auth`);
  return undefined;
}
