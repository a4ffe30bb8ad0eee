// A header that nearly every operation requires, such as a tenant's id, belongs to the user's setup and not to a call.
import { canonicalJson, type Fields } from "../../runtime/core/json/value.js";
import { snakeCase } from "../importing/names.js";
import { joinSentences, plainProse } from "../importing/prose.js";
import { unlessBroken } from "../importing/references.js";
import { typesOf } from "../importing/schema/merge.js";
import { asFlag, asText } from "../importing/values.js";
import { type Variables, variableText } from "../importing/variables.js";
import { asSecretRole } from "./credential-parameter.js";
import type { ApiDocument } from "./document.js";
import { type Operation, requestOf } from "./operation.js";

/** A few operations, such as a health check, do without. */
const LEAST_SHARE = 0.75;
/** Each request needs another value of these. */
const PER_REQUEST =
  /(?:^|_)(?:idempoten\w+|nonce|signature|digest|checksum|date|time|timestamp|traceparent|range|(?:request|correlation|trace|interaction|transaction|message)_?id)(?:_|$)|^(?:if|content)_/;

const KEY_WORD = /(?:key|token|secret|password|auth|session)$/;

const keyOf = ({ name }: Fields) => asText(name).toLowerCase();

export class SettingHeaders {
  /** Each header's value where the document states one, by its name in lower case. */
  readonly #fallbacks = new Map<string, string>();

  constructor(
    operations: readonly Operation[],
    document: ApiDocument,
    readonly variables: Variables,
  ) {
    const uses = new Map<string, Fields[]>();
    for (const operation of operations)
      for (const parameter of unlessBroken(() => requestOf(operation, document).parameters) ?? []) {
        if (parameter.in !== "header" || !asFlag(parameter.required) || parameter.content) continue;
        if (!uses.has(keyOf(parameter))) uses.set(keyOf(parameter), []);
        uses.get(keyOf(parameter))?.push(parameter);
      }
    for (const [key, parameters] of uses) {
      if (parameters.length < Math.max(2, LEAST_SHARE * operations.length) || PER_REQUEST.test(snakeCase(key)))
        continue;
      const levels = unlessBroken(() => parameters.map(({ schema }) => document.schemas.merge(schema))) ?? [];
      // A header with a value of its own for each operation says which operation is meant.
      const kinds = new Set(
        levels.map(({ values, keywords }) => canonicalJson([values, keywords.default].map(String))),
      );
      const [level] = levels;
      if (!level || kinds.size > 1 || /array|object/.test(`${typesOf(level)}`)) continue;
      const stated = String(level.keywords.default ?? (level.values?.length === 1 ? level.values[0] : ""));
      this.#fallbacks.set(key, /^[\w ./:;=,+-]*$/.test(stated) ? stated : "");
    }
  }

  /** The text to send, or undefined for an ordinary parameter. */
  textFor(parameter: Fields): string | undefined {
    const fallback = parameter.in === "header" ? this.#fallbacks.get(keyOf(parameter)) : undefined;
    if (fallback === undefined) return undefined;
    const about = joinSentences(`sent as the header ${asText(parameter.name)}`, plainProse(parameter.description, 120));
    const role = snakeCase(asText(parameter.name)).replace(/^x_/, "").replace(`${this.variables.prefix}_`, "");
    const [owner, isOptional] = [`header ${keyOf(parameter)}`, !asFlag(parameter.required)];
    if (KEY_WORD.test(role)) {
      const secret = asSecretRole(role);
      return variableText(this.variables.name(owner, about, secret, `header_${secret}`), isOptional);
    }
    const name = this.variables.setting(owner, about, role, `header_${role}`);
    return fallback ? `\${${name}:-${fallback}}` : variableText(name, isOptional);
  }
}
