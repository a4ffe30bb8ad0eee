// Documents also list credentials as parameters, which a model must never be asked for.
import type { Fields } from "../../runtime/core/json/value.js";
import { snakeCase } from "../importing/names.js";
import { asFlag, asText } from "../importing/values.js";
import { variableText } from "../importing/variables.js";
import type { Access } from "./security.js";
import { keyOwner } from "./security-scheme.js";

const KEY_HEADER =
  /(?:^|_)(?:api_?key|(?:api|auth|access|private|security)_token|(?:api|auth|client)_secret|auth_key)$/;
/** The words that make the compiler take a variable for a secret, of those that a key's name can hold. */
const SECRET_WORD = /(?:^|_)(?:api_?key|token|secret)(?:_|$)/;

export const asSecretRole = (role: string) => (SECRET_WORD.test(role) ? role : `${role}_secret`);

function isKey(parameter: Fields, name: string, { knownKeys }: Access): boolean {
  if (knownKeys.has(keyOwner(parameter))) return true;
  if (parameter.in !== "query") return parameter.in === "header" && KEY_HEADER.test(name);
  return /^api_?key$/.test(name) || (name === "key" && /^(?:your )?api key\b/i.test(asText(parameter.description)));
}

/** Gives the text to send, null if nothing need be, and undefined for an ordinary parameter. */
export function credentialFor(parameter: Fields, access: Access): string | null | undefined {
  const { auth, keys, variables } = access;
  const [wire, place, required] = [asText(parameter.name), asText(parameter.in), asFlag(parameter.required) === true];
  const name = snakeCase(wire);
  const isAuthorization = place === "header" && name === "authorization";
  const sent = [auth, ...keys].find(
    (key) => key?.type === "api_key" && keyOwner({ in: "header", ...key }) === keyOwner(parameter),
  );
  // A scheme's key that this operation cannot do without is stated again, as a variable that must be set.
  if (sent)
    return required && place === "header" && /:-\}$/.test(asText(sent.value))
      ? asText(sent.value).replace(":-}", "}")
      : null;
  if (isAuthorization && auth && auth.type !== "api_key") return null;
  const isOwnToken = /^(?:access_)?token$/.test(name) && /^(?:\w+ )?auth\w* token/i.test(asText(parameter.description));
  if (isOwnToken && auth?.type === "bearer") return required ? asText(auth.token) : null;
  if (auth && !required && place === "query" && /^(?:access|oauth)_token$/.test(name)) return null;
  if (!isAuthorization && !isKey(parameter, name, access)) return undefined;
  const own = name.replace(/^x_/, "").replace(/^key$/, "api_key");
  const role = isAuthorization ? own : asSecretRole(own);
  const variable = variables.name(
    keyOwner(parameter),
    `sent as the ${place} parameter ${wire}`,
    role,
    `${place}_${role}`,
  );
  return variableText(variable, !required);
}
