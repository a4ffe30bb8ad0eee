import { CompactSign } from "jose/jws/compact/sign";
import { importPKCS8 } from "jose/key/import";
import type { CallContext } from "../../../context/call-context.js";
import type { TokenSource } from "../../../context/token-source.js";
import { utf8Of } from "../../../core/bytes.js";
import { messageOf, ToolFailure } from "../../../core/failure.js";
import { stringifyExact } from "../../../core/json/exact-numbers.js";
import { type Fields, isRecord } from "../../../core/json/value.js";
import { variablesOf } from "../../../plan/by-variables.js";
import type { JwtPlan } from "../../../plan/http.js";
import { jsonOrText } from "../../../readers/decode.js";
import { variablesOnly } from "../../../templates/template.js";
import { renderEntries } from "../../../templates/value-tree.js";
import { readPrivateKey } from "./private-key.js";
import { renderCredential } from "./static-auth.js";
import { renderGrant } from "./token-request.js";

/** Servers refuse a JWT from their future, and their clock may be behind. */
const MOST_BACKDATED_S = 30;

function unusable({ key }: JwtPlan, fault: string): ToolFailure {
  const [variable] = variablesOf(key);
  return new ToolFailure("unavailable", `auth.key${variable ? ` (${variable})` : ""} ${fault}.`);
}

const isShared = ({ algorithm }: JwtPlan) => algorithm?.startsWith("HS") === true;

/** The shared secret, or the PEM text: given as it is, in a file, or in the JSON of a service account. */
async function keyOf(plan: JwtPlan, context: CallContext): Promise<string> {
  const value = renderCredential(plan.key, variablesOnly(context.env));
  if (!value) throw unusable(plan, "is empty");
  if (isShared(plan)) {
    if (!value.includes("-----BEGIN ")) return value;
    throw unusable(plan, `is a PEM key, and ${plan.algorithm} takes a shared secret. Remove "algorithm"`);
  }
  const text = value; //PEM
  const account = jsonOrText(text);
  const pem = isRecord(account) && typeof account.private_key === "string" ? account.private_key : text;
  return pem.replace(/\\+[rn]/g, "\n");
}

async function sign(claims: Fields, text: string, plan: JwtPlan): Promise<string> {
  const key = isShared(plan)
    ? { algorithm: plan.algorithm as string, pkcs8: "" }
    : readPrivateKey(text, plan.algorithm);
  if (typeof key === "string") throw unusable(plan, key);
  try {
    return await new CompactSign(utf8Of(stringifyExact(claims)))
      .setProtectedHeader({ alg: key.algorithm, typ: "JWT" })
      .sign(key.pkcs8 ? await importPKCS8(key.pkcs8, key.algorithm) : utf8Of(text));
  } catch (thrown) {
    throw unusable(plan, `is damaged, or cannot sign with ${key.algorithm}: ${messageOf(thrown)}`);
  }
}

export async function jwtSource(plan: JwtPlan, context: CallContext): Promise<TokenSource> {
  const input = variablesOnly(context.env);
  const key = await keyOf(plan, context);
  context.secrets.remember(key);
  const grant = plan.tokenUrl && renderGrant(plan, input);
  // An empty claim is optional and unset.
  const stated = Object.entries(renderEntries(plan.claims ?? [], input)).filter(([, value]) => value !== "");
  const claims = { ...(grant && { aud: grant.origin + grant.path }), ...Object.fromEntries(stated) };
  return {
    identity: stringifyExact([key, claims, plan.algorithm, plan.lifetimeMs]),
    isSecret: true,
    async issue({ clock }) {
      const seconds = Math.ceil(plan.lifetimeMs / 1000);
      const iat = Math.floor(clock.date() / 1000) - Math.min(MOST_BACKDATED_S, Math.floor(seconds / 20));
      const exp = iat + seconds;
      const accessToken = await sign({ ...claims, iat, exp }, key, plan);
      return { accessToken, lifetimeMs: exp * 1000 - clock.date() };
    },
  };
}
