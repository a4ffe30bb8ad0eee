// Sessions and JWTs, and the keys that they share with OAuth.
import { type AuthPlan, isTokenPlan, type JwtPlan, type SessionPlan } from "../../../../runtime/plan/http.js";
import type { EntryPlan, ExpressionPlan, Template } from "../../../../runtime/plan/project.js";
import { type Entry, entriesOf, entryOf, field, itemsOf, type Node, scalarOf, textOf } from "../../../source/nodes.js";
import type { NamedExpression } from "../../context/kind.js";
import { type ToolContext, unlessEmpty, withoutParameters } from "../../context/tool-context.js";
import { millisecondsOf } from "../../literals/quantities.js";
import { lowerTemplate } from "../../template/lowering.js";
import { lowerExpression } from "../../values/expression.js";
import { lowerEntries, type TreeOptions } from "../../values/value-tree.js";
import { lowerAbsoluteUrl } from "./url.js";

const DEFAULT_JWT_MS = 600_000;
const SECRET_FIELD = /(?:password|secret|token|assertion)$/;
/** The fields of a token request that other keys give. */
const KEY_OF_FIELD = new Map([
  ["client_id", "client_id"],
  ["client_secret", "client_secret"],
  ["refresh_token", "refresh_token"],
  ["scope", "scopes"],
  ["grant_type", "refresh_token"],
  ["assertion", "key"],
]);

/** A token is shared between calls, so it cannot depend on one call's arguments. */
const sharedBy = (context: ToolContext) => ({ ...withoutParameters(context), variables: context.variables });

function lowerFixed(entry: Entry, options: TreeOptions, context: ToolContext): EntryPlan[] {
  const shared = sharedBy(context);
  const lowered = lowerEntries([entry], options, shared);
  if (shared.expressions.length > 0)
    context.report(
      "invalid_value",
      entry.value,
      'A token is shared between calls, so "$expr" cannot be used here.',
      "Write the value, or take it from a variable.",
    );
  return lowered;
}

export function lowerTokenParams(auth: Node, context: ToolContext): EntryPlan[] | undefined {
  const params = entriesOf(field(auth, "params")).flatMap((entry) => {
    const name = entry.key.spelling;
    const rival = KEY_OF_FIELD.get(name);
    if (rival && field(auth, rival))
      context.report("conflicting_keys", entry.key, `"${rival}" sets ${name} already.`, "Remove one of the two.");
    if (itemsOf(entry.value).some((item) => item.kind !== "scalar" && !field(item, "$expr")))
      context.report(
        "invalid_value",
        entry.value,
        "A field of a form is text, or a list of texts.",
        "Put JSON in quotes.",
      );
    return lowerFixed(entry, { position: "body", asText: true, credential: SECRET_FIELD.test(name) }, context);
  });
  return unlessEmpty(params);
}

export function lowerRenewWhen(auth: Node, context: ToolContext): ExpressionPlan | undefined {
  const source = scalarOf(field(auth, "renew_when"));
  return source && lowerExpression(source, "reply", context).plan;
}

/** Whether this is the tool that logs in for the session that it would inherit. */
export function isOwnLogin(auth: Node | undefined, { tool }: ToolContext): boolean {
  const login = scalarOf(field(auth, "tool"));
  return login !== undefined && login.file !== tool.file && login.spelling === textOf(field(tool, "name"));
}

export function lowerSession(auth: Node, context: ToolContext): SessionPlan | undefined {
  const [tool, token] = [scalarOf(field(auth, "tool")), scalarOf(field(auth, "token"))];
  if (!tool || !token || isOwnLogin(auth, context)) return undefined;
  context.toolMentions.push({ name: tool.spelling, place: tool });
  const header = textOf(field(auth, "header"));
  const prefix = textOf(field(auth, "prefix")) ?? (header ? "" : "Bearer");
  return {
    type: "session",
    tool: tool.spelling,
    token: lowerExpression(token, "reply", {
      ...sharedBy(context),
      contextRefusal: "Read it in the tool that logs in.",
    }).plan,
    header: header?.toLowerCase() ?? "authorization",
    // A word is a scheme, such as Token. Anything else, such as `sid=`, runs on into the token.
    prefix: /[a-z\d]$/i.test(prefix) ? `${prefix} ` : prefix,
    lifetimeMs: millisecondsOf(field(auth, "expires_in")),
    renewWhen: lowerRenewWhen(auth, context),
  };
}

export function lowerJwt(auth: Node, context: ToolContext, lowerKey: (shared: ToolContext) => Template): JwtPlan {
  const tokenUrl = scalarOf(field(auth, "token_url"));
  const keyId = scalarOf(field(auth, "key_id"));
  const params = entryOf(auth, "params");
  if (params && !tokenUrl)
    context.report(
      "conflicting_keys",
      params.key,
      '"params" are fields of the request to "token_url", and there is none.',
      'Add "token_url", or move them to "claims".',
    );
  const claims = entriesOf(field(auth, "claims")).flatMap((entry) => {
    if (/^(?:iat|exp)$/.test(entry.key.spelling))
      context.report(
        "invalid_value",
        entry.key,
        `"${entry.key.spelling}" is set each time that a JWT is signed.`,
        'Remove it. "expires_in" says how long a JWT lasts.',
      );
    return lowerFixed(entry, { position: "body", asText: false }, context);
  });
  return {
    type: "jwt",
    key: lowerKey({
      ...sharedBy(context),
      contextRefusal: 'A key comes from a variable or a file. The context may stand in "claims".',
    }),
    algorithm: textOf(field(auth, "algorithm")),
    keyId: keyId && lowerTemplate(keyId, "plain", sharedBy(context)).template,
    claims: unlessEmpty(claims),
    lifetimeMs: millisecondsOf(field(auth, "expires_in")) ?? DEFAULT_JWT_MS,
    tokenUrl: tokenUrl && lowerAbsoluteUrl(tokenUrl, sharedBy(context)),
    params: lowerTokenParams(auth, context),
    renewWhen: lowerRenewWhen(auth, context),
  };
}

export function authExpressions(auth: AuthPlan | undefined): NamedExpression[] {
  return [
    ["auth.token", auth?.type === "session" ? auth.token : undefined],
    ["auth.renew_when", isTokenPlan(auth) ? auth.renewWhen : undefined],
  ];
}
