// Finds the credentials that an API hands out, which no variable could have told us about, by the names they stand under.

import { settleNumber } from "../../runtime/arguments/scalar-repair.js";
import { describesSecret, hasSecretName, wordsOfName } from "../../runtime/core/environment.js";
import { parseKeepingSpelling, SpelledNumber, stringifyExact } from "../../runtime/core/json/exact-numbers.js";
import { type Fields, isRecord } from "../../runtime/core/json/value.js";
import { jsonOrText } from "../../runtime/readers/decode.js";
import type { Span } from "../../runtime/result/decodings.js";
import { passwordsInAddresses } from "../../runtime/result/embedded-passwords.js";
import { REDACTED } from "../../runtime/result/redaction.js";
import { replaceSpans } from "../../runtime/result/secret-search.js";

const MORE_CREDENTIALS =
  /_(PWD|JWT|BEARER|AUTHORIZATION|COOKIE|OTP|PASSCODE|SID|SESSION_?ID|SIG|AMZ_SIGNATURE|GOOG_SIGNATURE|(ACCESS|REFRESH|API|AUTH)_TOKENS|PASSWORDS|API_KEYS|(AUTH|AUTHORIZATION|DEVICE|RECOVERY|BACKUP)_CODES?|(APP|APPLICATION|AUTH|ACCOUNT|ADMIN|CLIENT|CONSUMER|ENCRYPTION|LICENSE|MASTER|SESSION|SHARED|SIGNING|STREAM|SUBSCRIPTION)_?KEY)_$/;
/** A token that marks a place in a list. A recording whose pages all had the same one would not play back. */
const PLACE_MARKER =
  /(PAGE|PAGING|PAGINATION|NEXT|PREV|PREVIOUS|CONTINUATION|CONTINUE|CURSOR|SYNC|SKIP|DELTA|RESUMPTION|FORWARD|BACKWARD)_?TOKEN_$/;
/** Facts about a credential, beside those that variables are named for. */
const FACT = /_(IDS?|ARN|URL|URI|PATH|DATE|TIME|STATUS|STATE|REQUIRED|USED|USAGE|SYMBOL|ADDRESS|VERSION|SCANNING)_$/;
/** Within a credential's own object, these hold the credential itself. */
const CONTENT_KEY = /^(?:value|key|data|text|plain(?:text)?|raw|content|string|hash)$/i;
const LABEL_KEY = /^(?:name|key)$/i;
/** Under these, only a value that looks random is taken for a credential. */
const DOUBTFUL_KEY = /^(?:keys?|tokens|auth|session|access|refresh|signature)$/i;
const RANDOM = /^(?=.*\d)(?=.*[A-Za-z])[\w.+=-]{24,}$/;

const NAME = String.raw`([\w.:$\[\]%-]{1,80})`;
/** Each has a name as its first group, and the value as the first of the others that matches. */
const NAMED_VALUES = [
  // An element, perhaps with a CDATA section or with one <value> in it.
  String.raw`<${NAME}(?:\s[^<>]{0,512})?(?<!/)>\s*(?:<value>)?(?:<!\[CDATA\[([\s\S]{1,16384}?)\]\]>|([^<\s][^<]*)(?=</))`,
  // An element that is named by an attribute, as an input is.
  String.raw`\b(?:name|key)=["']${NAME}["'][^<>]{0,512}?(?:\s(?:value|content)=(?:"([^"]+)"|'([^']+)')|(?<!/)>([^<\s][^<]*)(?=</))`,
  // An attribute, or a quoted value in JSON, YAML or a script.
  String.raw`(?<![\w.:$\[\]%-])${NAME}["']? ?[:=] ?(?:"((?:[^"\\\n]|\\.){1,16384})"|'([^'\n]{1,16384})')`,
  // A form or a query.
  String.raw`(?<=^|[\s?&#;])${NAME}=([^\s&"'<>#]+)`,
  // A line of YAML, of headers or of an INI file.
  String.raw`^[ \t-]{0,64}${NAME}(?: ?:| =) +([^\s"'|>{\[].*)`,
].map((source) => new RegExp(source, "dgim"));

export class CredentialFields {
  /** The values that were replaced. A reply may repeat them under any name. */
  readonly found = new Set<string>();
  readonly #isCursor: (name: string) => boolean;
  #hiddenCount = 0;

  constructor(isCursor: (name: string) => boolean) {
    this.#isCursor = isCursor;
  }

  #namesCredential(name: string): boolean {
    const words = wordsOfName(name);
    if (PLACE_MARKER.test(words) || this.#isCursor(name)) return false;
    if (MORE_CREDENTIALS.test(words)) return true;
    // A webhook's object or event is no secret, but its address is.
    if (words.includes("_WEBHOOK_")) return /_WEBHOOK_(?:URL_)?$/.test(words) || /_(?:SECRET|TOKEN|KEY)_$/.test(words);
    return hasSecretName(name) && !describesSecret(name) && !FACT.test(words);
  }

  #isCredential(name: string, value: string): boolean {
    if (/^(?:|true|false|null)$/.test(value)) return false;
    return this.#namesCredential(name) || (DOUBTFUL_KEY.test(name) && !this.#isCursor(name) && RANDOM.test(value));
  }

  /** A decoded JSON value, or a header's, with the marker for each credential. `name` is what it stands under. */
  inValue(value: unknown, name = ""): unknown {
    if (Array.isArray(value)) return value.map((item) => this.inValue(item, name));
    if (value instanceof SpelledNumber) return this.inValue(settleNumber(value), name);
    if (typeof value === "number" || typeof value === "bigint") {
      const digits = String(value);
      // A short number is a count or a flag.
      return /^\d{4,}$/.test(digits) && this.#isCredential(name, digits) ? this.#hide(digits) : value;
    }
    if (typeof value === "string") return this.#isCredential(name, value) ? this.#hide(value) : this.inText(value);
    return isRecord(value) ? this.#inFields(value, name) : value;
  }

  #inFields(fields: Fields, name: string): Fields {
    const entries = Object.entries(fields);
    // As in { "name": "DB_PASSWORD", "value": "..." }.
    const label = entries.find(
      ([key, text]) => LABEL_KEY.test(key) && typeof text === "string" && this.#namesCredential(text),
    );
    const owner = (label?.[1] as string | undefined) ?? (this.#namesCredential(name) ? name : undefined);
    const nameOf = (key: string) => (owner && key !== label?.[0] && CONTENT_KEY.test(key) ? owner : key);
    return Object.fromEntries(entries.map(([key, inner]) => [key, this.inValue(inner, nameOf(key))]));
  }

  /** A form, XML, JSON under another label, or any text with an address in it. */
  inText(text: string): string {
    if (/^\s*[[{]/.test(text) && typeof jsonOrText(text) === "object") {
      const hiddenBefore = this.#hiddenCount;
      const value = this.inValue(parseKeepingSpelling(text));
      return this.#hiddenCount === hiddenBefore ? text : stringifyExact(value);
    }
    const spans = passwordsInAddresses(text)
      // In running text, only an unbroken address with a scheme is surely one.
      .filter(({ before, password }) => before.startsWith("://") && !/[\s<>"]/.test(password))
      .map(({ start, password }): Span => [start, start + password.length]);
    for (const pattern of NAMED_VALUES) {
      for (const match of text.matchAll(pattern)) {
        const span = match.indices?.slice(2).find(Boolean) as Span;
        // A prefix such as "wsse:" is no part of the name.
        const name = (match[1] as string).replace(/^.*:/, "").replace(/%5[BD]/gi, "_");
        if (this.#isCredential(name, text.slice(...span))) spans.push(span);
      }
    }
    for (const span of spans) this.#hide(text.slice(...span));
    return replaceSpans(text, spans, REDACTED);
  }

  #hide(value: string): string {
    this.#hiddenCount++;
    this.found.add(value.trim());
    return REDACTED;
  }
}
