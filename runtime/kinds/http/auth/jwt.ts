import { CompactSign } from "jose/jws/compact/sign";
import { importPKCS8 } from "jose/key/import";
import type { CallContext } from "../../../context/call-context.js";
import type { TokenSource } from "../../../context/token-source.js";
import { utf8Of } from "../../../core/bytes.js";
import { messageOf } from "../../../core/failure.js";
import { stringifyExact } from "../../../core/json/exact-numbers.js";
import type { Fields } from "../../../core/json/value.js";
import type { JwtPlan } from "../../../plan/http.js";
import { renderText, variablesOnly } from "../../../templates/template.js";
import { renderEntries } from "../../../templates/value-tree.js";
import { isKeyMaterial } from "../../../tls/path-or-key.js";
import { isPem } from "../../../tls/pem.js";
import { settingFailure } from "../../../tls/setting-failure.js";
import { namesFile, readSource } from "../../../tls/source.js";
import { readPrivateKey } from "./private-key.js";
import { renderCredential } from "./static-auth.js";
import { renderGrant } from "./token-request.js";

/** Servers refuse a JWT from their future, and their clock may be behind. */
const MOST_BACKDATED_S = 30;

const unusable = ({ key }: JwtPlan, fault: string) => settingFailure("auth.key", key, fault);

const isShared = ({ algorithm }: JwtPlan) => algorithm?.startsWith("HS") === true;

/** The shared secret, or text that holds a PEM key, as the JSON of a service account does too. */
function keyOf(plan: JwtPlan, context: CallContext): string {
  const value = renderCredential(plan.key, variablesOnly(context.env));
  if (!value) throw unusable(plan, "is empty");
  if (isShared(plan)) {
    if (!isPem(value)) return value;
    throw unusable(plan, `is a PEM key, and ${plan.algorithm} takes a shared secret. Remove "algorithm"`);
  }
  try {
    return readSource("auth.key", plan.key, context);
  } catch (thrown) {
    if (namesFile(value.trim(), context) || isKeyMaterial(value.trim())) throw thrown;
    // It may be a secret, which the message must not show as a path.
    throw unusable(
      plan,
      'is neither PEM text nor a readable PEM file. If it is a shared secret, state "algorithm: HS256"',
    );
  }
}

async function sign(claims: Fields, text: string, kid: string | undefined, plan: JwtPlan): Promise<string> {
  const key = isShared(plan)
    ? { algorithm: plan.algorithm as string, pkcs8: "" }
    : readPrivateKey(text, plan.algorithm);
  if (typeof key === "string") throw unusable(plan, key);
  try {
    return await new CompactSign(utf8Of(stringifyExact(claims)))
      .setProtectedHeader({ alg: key.algorithm, typ: "JWT", kid })
      .sign(key.pkcs8 ? await importPKCS8(key.pkcs8, key.algorithm) : utf8Of(text));
  } catch (thrown) {
    throw unusable(plan, `is damaged, or cannot sign with ${key.algorithm}: ${messageOf(thrown)}`);
  }
}

export function jwtSource(plan: JwtPlan, context: CallContext): TokenSource {
  const input = { ...variablesOnly(context.env), context: context.context };
  const key = keyOf(plan, context);
  const kid = (plan.keyId && renderText(plan.keyId, input).trim()) || undefined;
  const grant = plan.tokenUrl && renderGrant(plan, input);
  // An empty claim is optional and unset.
  const stated = Object.entries(renderEntries(plan.claims ?? [], input)).filter(([, value]) => value !== "");
  const claims: Fields = { ...(grant && { aud: grant.origin + grant.path }), ...Object.fromEntries(stated) };
  return {
    identity: stringifyExact([key, claims, plan.algorithm, plan.lifetimeMs, kid]),
    isSecret: true,
    async issue({ clock }) {
      const seconds = Math.ceil(plan.lifetimeMs / 1000);
      const iat = Math.floor(clock.date() / 1000) - Math.min(MOST_BACKDATED_S, Math.floor(seconds / 20));
      const exp = iat + seconds;
      const unique = claims.jti === true && { jti: crypto.randomUUID() };
      const accessToken = await sign({ ...claims, ...unique, iat, exp }, key, kid, plan);
      return { accessToken, lifetimeMs: exp * 1000 - clock.date() };
    },
  };
}
