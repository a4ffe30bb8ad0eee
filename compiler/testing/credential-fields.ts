// Finds the credentials that an API hands out, which no variable could have told us about, by their names and by what
// stands around them.

import { settleNumber } from "../../runtime/arguments/scalar-repair.js";
import { parseKeepingSpelling, SpelledNumber, stringifyExact } from "../../runtime/core/json/exact-numbers.js";
import { type Fields, isRecord } from "../../runtime/core/json/value.js";
import { jsonOrText } from "../../runtime/readers/decode.js";
import type { Span } from "../../runtime/result/decodings.js";
import { passwordsInAddresses } from "../../runtime/result/embedded-passwords.js";
import { REDACTED } from "../../runtime/result/redaction.js";
import { replaceSpans } from "../../runtime/result/secret-search.js";
import {
  isCredentialPath,
  isOpaque,
  mentionsCredential,
  namesCredential,
  namesCredentials,
  namesPublicValue,
} from "./credential-signs.js";
import { namedValuesIn } from "./named-values.js";

/** Within a credential's own object, these hold the credential itself. */
const CONTENT_KEY = /^(?:value|key|data|text|plain(?:text)?|raw|content|string|hash)$/i;
const LABEL_KEY = /^(?:name|key)$/i;
/** Under these, only a value that looks random is taken for a credential. */
const DOUBTFUL_KEY = /^(?:keys?|auth|session|access|refresh|signature)$/i;
const RANDOM = /^(?=.*\d)(?=.*[A-Za-z])[\w.+=-]{24,}$/;
/** Under a name such as `tokens`, which may also hold the pieces of a text. */
const SHORTEST_IN_LIST = 12;
/** Under a name that tells nothing. */
const SHORTEST_UNNAMED = 16;
/** A shorter one could be part of another value by chance. */
const SHORTEST_HINT = 4;
/** A text or an object with more named values is not about one thing. */
const MOST_SIBLINGS = 60;

/** What is known of the place where a value stands. */
interface Setting {
  /** The request was for credentials, which holds at any depth of its reply. */
  isRequested?: boolean;
  /** The object that the value is in is about a credential. */
  isNear?: boolean;
  /** The credentials beside it. One may be only the end of the real one, as `token_last_eight` is. */
  hints?: string[];
}

export class CredentialFields {
  /** The values that were replaced. A reply may repeat them under any name. */
  readonly found = new Set<string>();
  readonly #isCursor: (name: string) => boolean;
  #hiddenCount = 0;

  constructor(isCursor: (name: string) => boolean) {
    this.#isCursor = isCursor;
  }

  #namesCredential(name: string): boolean {
    return !this.#isCursor(name) && namesCredential(name);
  }

  #isCredential(name: string, value: string, { isRequested, isNear, hints = [] }: Setting = {}): boolean {
    if (/^(?:|true|false|null)$/.test(value) || this.#isCursor(name)) return false;
    if (namesCredential(name) || (DOUBTFUL_KEY.test(name) && RANDOM.test(value))) return true;
    if (namesCredentials(name) && isOpaque(value, SHORTEST_IN_LIST)) return true;
    if (!(isRequested || isNear) || !isOpaque(value, SHORTEST_UNNAMED)) return false;
    return !namesPublicValue(name) || hints.some((hint) => value.includes(hint));
  }

  /** The setting of values that stand side by side. A flag or a count, such as `has_password`, says nothing of them. */
  #among(siblings: [string, unknown][], outer: Setting): Setting {
    if (siblings.length > MOST_SIBLINGS) return outer;
    const telling = siblings.filter(
      (entry): entry is [string, string] =>
        typeof entry[1] === "string" && entry[1] !== "" && !this.#isCursor(entry[0]) && mentionsCredential(entry[0]),
    );
    const hints = telling
      .filter(([name, value]) => value.length >= SHORTEST_HINT && namesCredential(name))
      .map(([, value]) => value);
    return { isRequested: outer.isRequested, isNear: outer.isNear || telling.length > 0, hints };
  }

  /** A reply's body, as text or as decoded JSON, with the marker for each credential. `path` is the request's. */
  inBody(body: unknown, path: string): unknown {
    return this.#inValue(body, "", { isRequested: isCredentialPath(path) });
  }

  inHeader(name: string, value: string): string {
    return this.#inValue(value, name, {}) as string;
  }

  #inValue(value: unknown, name: string, setting: Setting): unknown {
    if (Array.isArray(value)) return value.map((item) => this.#inValue(item, name, setting));
    if (value instanceof SpelledNumber) return this.#inValue(settleNumber(value), name, setting);
    if (typeof value === "number" || typeof value === "bigint") {
      const digits = String(value);
      // A short number is a count or a flag.
      return /^\d{4,}$/.test(digits) && this.#isCredential(name, digits) ? this.#hide(digits) : value;
    }
    const { isRequested } = setting;
    if (typeof value === "string")
      return this.#isCredential(name, value.trim(), setting) ? this.#hide(value) : this.#inText(value, { isRequested });
    return isRecord(value) ? this.#inFields(value, name, { isRequested }) : value;
  }

  #inFields(fields: Fields, name: string, outer: Setting): Fields {
    const entries = Object.entries(fields);
    // As in { "name": "DB_PASSWORD", "value": "..." }.
    const label = entries.find(
      ([key, text]) => LABEL_KEY.test(key) && typeof text === "string" && this.#namesCredential(text),
    );
    const owner = (label?.[1] as string | undefined) ?? (this.#namesCredential(name) ? name : undefined);
    const nameOf = (key: string) => (owner && key !== label?.[0] && CONTENT_KEY.test(key) ? owner : key);
    const setting = this.#among(entries, { ...outer, isNear: owner !== undefined || namesCredentials(name) });
    return Object.fromEntries(entries.map(([key, inner]) => [key, this.#inValue(inner, nameOf(key), setting)]));
  }

  /** A form, XML, JSON under another label, or any text with an address in it. */
  #inText(text: string, outer: Setting): string {
    if (/^\s*[[{]/.test(text) && typeof jsonOrText(text) === "object") {
      const hiddenBefore = this.#hiddenCount;
      const value = this.#inValue(parseKeepingSpelling(text), "", outer);
      return this.#hiddenCount === hiddenBefore ? text : stringifyExact(value);
    }
    const spans = passwordsInAddresses(text)
      // In running text, only an unbroken address with a scheme is surely one.
      .filter(({ before, password }) => before.startsWith("://") && !/[\s<>"]/.test(password))
      .map(({ start, password }): Span => [start, start + password.length]);
    const named = namedValuesIn(text);
    const setting = this.#among(
      named.map(({ name, value }) => [name, value]),
      outer,
    );
    for (const { name, value, span } of named) if (this.#isCredential(name, value, setting)) spans.push(span);
    for (const span of spans) this.#hide(text.slice(...span));
    return replaceSpans(text, spans, REDACTED);
  }

  #hide(value: string): string {
    this.#hiddenCount++;
    if (!value.includes(REDACTED)) this.found.add(value.trim());
    return REDACTED;
  }
}
