import type { AuthPlan } from "../../../../runtime/plan/http.js";
import type { Template } from "../../../../runtime/plan/project.js";
import { field, type Node, scalarOf, scalarsOf, textOf } from "../../../source/nodes.js";
import { type ToolContext, withoutParameters } from "../../context/tool-context.js";
import { lowerTemplate } from "../../template/lowering.js";
import { checkPlacement } from "../../template/placement.js";
import { append } from "../../template/plain-text.js";
import { lowerSignIn } from "./sign-in.js";
import { lowerJwt, lowerRenewWhen, lowerSession, lowerTokenParams } from "./token-auth.js";
import { lowerAbsoluteUrl } from "./url.js";

const PUBLIC_KEYS = new Set(["username", "client_id", "access_key", "region", "service"]);

function lowerCredential(auth: Node, key: string, context: ToolContext): Template | undefined {
  const scalar = scalarOf(field(auth, key));
  if (!scalar) return undefined;
  const lowered = lowerTemplate(scalar, "header", context, !PUBLIC_KEYS.has(key));
  if (!lowered.broken) checkPlacement(lowered, "header", context.report);
  const [only, another] = lowered.template;
  if (key === "token" && typeof only === "string" && /^bearer /i.test(only))
    context.report(
      "invalid_value",
      scalar,
      'The token is sent after "Bearer ", so that word would be doubled.',
      'Remove "Bearer " here.',
    );
  const written =
    another !== undefined ? "" : typeof only === "object" ? ("fallback" in only && only.fallback) || "" : (only ?? "");
  // Some APIs take the key as the user name, with a fixed filler such as "X" for the password.
  const isPath = key === "key" && /^[^\n]*\.(?:pem|key|p8|json)$/.test(written);
  if (!PUBLIC_KEYS.has(key) && !isPath && written.length >= 8 && !/^(?:api_token|x-oauth-basic)$/.test(written)) {
    context.report(
      "literal_secret",
      scalar,
      `"${key}" holds a credential, which would be stored in the generated module.`,
      "Move it to a variable, such as ${API_TOKEN}, and set that in .env.",
    );
  }
  return lowered.template;
}

function lowerOAuth(node: Node, context: ToolContext): AuthPlan {
  // A token is shared between calls, so it cannot depend on one call's arguments.
  const shared = { ...withoutParameters(context), variables: context.variables };
  const tokenUrl = scalarOf(field(node, "token_url"));
  const scope: Template = [];
  for (const name of scalarsOf(field(node, "scopes"))) {
    for (const part of [scope.length > 0 ? " " : "", ...lowerTemplate(name, "plain", shared).template])
      append(scope, part);
  }
  return {
    type: "oauth2",
    signIn: lowerSignIn(node, shared),
    tokenUrl: tokenUrl ? lowerAbsoluteUrl(tokenUrl, shared) : [],
    clientId: lowerCredential(node, "client_id", shared) ?? [],
    clientSecret: lowerCredential(node, "client_secret", shared),
    refreshToken: lowerCredential(node, "refresh_token", shared),
    scope: scope.length > 0 ? scope : undefined,
    clientInBody: textOf(field(node, "client_auth")) === "body" || undefined,
    params: lowerTokenParams(node, shared),
    renewWhen: lowerRenewWhen(node, context),
  };
}

export function lowerAuth(node: Node | undefined, context: ToolContext): AuthPlan | undefined {
  if (!node) return undefined;
  const type = textOf(field(node, "type"));
  const credential = (key: string) => lowerCredential(node, key, context) ?? [];
  if (type === "bearer") return { type, token: credential("token") };
  if (type === "basic") return { type, username: credential("username"), password: credential("password") };
  if (type === "aws_sigv4")
    return {
      type,
      accessKey: credential("access_key"),
      secretKey: credential("secret_key"),
      sessionToken: lowerCredential(node, "session_token", context),
      region: credential("region"),
      service: credential("service"),
    };
  if (type === "api_key")
    return {
      type,
      name: textOf(field(node, "name")) ?? "",
      value: credential("value"),
      in: (textOf(field(node, "in")) ?? "header") as "header",
    };
  if (type === "session") return lowerSession(node, context);
  if (type === "jwt") return lowerJwt(node, context, (shared) => lowerCredential(node, "key", shared) ?? []);
  return type === "oauth2" ? lowerOAuth(node, context) : undefined;
}
