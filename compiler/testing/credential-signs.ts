// What a name, a value or a request's path says, taken alone, about being a credential.
import { BoundedCache } from "../../runtime/core/bounded-cache.js";
import { describesSecret, hasSecretName, wordsOfName } from "../../runtime/core/environment.js";

const MORE_CREDENTIALS =
  /_(PWD|JWT|BEARER|AUTHORIZATION|COOKIE|OTP|PASSCODE|SID|SESSION_?ID|SIG|AMZ_SIGNATURE|GOOG_SIGNATURE|(ACCESS|REFRESH|API|AUTH)_TOKENS|PASSWORDS|API_KEYS|(AUTH|AUTHORIZATION|DEVICE|RECOVERY|BACKUP)_CODES?|(APP|APPLICATION|AUTH|ACCOUNT|ADMIN|CLIENT|CONSUMER|ENCRYPTION|LICENSE|MASTER|SESSION|SHARED|SIGNING|STREAM|SUBSCRIPTION)_?KEY)_$/;
/** A token that marks a place in a list. A recording whose pages all had the same one would not play back. */
const PLACE_MARKER =
  /(PAGE|PAGING|PAGINATION|NEXT|PREV|PREVIOUS|CONTINUATION|CONTINUE|CURSOR|SYNC|SKIP|DELTA|RESUMPTION|FORWARD|BACKWARD)_?TOKEN_$/;
/** Facts about a credential, beside those that variables are named for. */
const FACT = /_(IDS?|ARN|URL|URI|PATH|DATE|TIME|STATUS|STATE|REQUIRED|USED|USAGE|SYMBOL|ADDRESS|VERSION|SCANNING)_$/;
/** Values that look random and are no secret, even beside one. */
const PUBLIC_VALUE =
  /_(UU?ID|GUID|NAME|USERNAME|LOGIN|TITLE|LABEL|SLUG|SHA|REF|BRANCH|ETAG|DIGEST|CHECKSUM|CURSOR|MARKER|OFFSET|PAGE|NEXT|PREV|PREVIOUS|AFTER|BEFORE)_$|_(COMMITS?|REVISION|FINGERPRINT|THUMBPRINT|PUBLIC)_/;
/** May follow the kind of thing in a path, as in `/tokens/12/rotate`. */
const ID_OR_ACTION =
  /\d|^(?:|self|current|new|create|generate|regenerate|rotate|roll|reset|refresh|renew|issue|exchange|reveal|list)$/i;
export const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** A long reply has the same few names again and again. */
function remembering(judge: (name: string) => boolean): typeof judge {
  const known = new BoundedCache<string, boolean>(4_096);
  return (name) => known.obtain(name, judge);
}

export const namesCredential = remembering((name) => {
  const words = wordsOfName(name);
  if (PLACE_MARKER.test(words)) return false;
  if (MORE_CREDENTIALS.test(words)) return true;
  // A webhook's object or event is no secret, but its address is.
  if (words.includes("_WEBHOOK_")) return /_WEBHOOK_(?:URL_)?$/.test(words) || /_(?:SECRET|TOKEN|KEY)_$/.test(words);
  return hasSecretName(name) && !describesSecret(name) && !FACT.test(words);
});

/** As `tokens` and `signingKeys` do. A list of webhooks is a list of settings. */
export const namesCredentials = remembering(
  (name) => /s$/i.test(name) && !/webhooks$/i.test(name) && namesCredential(name.slice(0, -1)),
);

/** A credential, or a fact about one, as `token_type` is. */
export const mentionsCredential = remembering(
  (name) =>
    namesCredential(name) || (hasSecretName(name) && !PLACE_MARKER.test(wordsOfName(name)) && !/webhook/i.test(name)),
);

export function namesPublicValue(name: string): boolean {
  const words = wordsOfName(name);
  return PUBLIC_VALUE.test(words) || PLACE_MARKER.test(words) || FACT.test(words) || describesSecret(name);
}

/** Only the end of a path counts: a repository that is called "tokens" still has ordinary commits. */
export function isCredentialPath(path: string): boolean {
  const segments = path.replace(/(?:\.(?:json|xml))?(?:\?.*)?$/s, "").split("/");
  const subject = segments.findLast((segment) => !ID_OR_ACTION.test(segment)) ?? "";
  return /_(?:API)?(?:TOKEN|KEY|SECRET|CREDENTIAL|PASSWORD)S?_$/.test(wordsOfName(subject));
}

const isRandomRun = (run: string) =>
  run.length >= 20 || (/\d/.test(run) && /\D/.test(run)) || (run.match(/[a-z][A-Z]/g)?.length ?? 0) >= 3;

/** Unbroken, and not made of words, numbers or a date. */
export function isOpaque(value: string, shortest: number): boolean {
  if (value.length < shortest || !/^[\w.+/=~|:$-]+$/.test(value) || value.includes("://")) return false;
  return UUID.test(value) || (value.match(/[A-Za-z\d]{8,}/g) ?? []).some(isRandomRun);
}
