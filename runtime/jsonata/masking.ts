// An expression could cut a secret into pieces that redaction no longer knows. So what a caller is shown is computed
// from input that is redacted already.

import type { CallContext } from "../context/call-context.js";
import type { Secrets } from "../context/secrets.js";
import { ToolFailure } from "../core/failure.js";
import { withPlainNumbers } from "../core/json/exact-numbers.js";
import { type Fields, isRecord } from "../core/json/value.js";
import type { ExpressionPlan } from "../plan/project.js";
import { REDACTED } from "../result/redaction.js";
import type { Subject } from "./evaluate.js";

/** Only a function can take text apart, and a function is called by brackets after a name, or by `~>`. */
const CALLS_FUNCTION = /\$[^\s$(),.]*\s*\(|[)}\]/]\s*\(|\/[im]+\s*\(|~>/;
const BASE64 = /^[\w+/\r\n-]+={0,2}\s*$/;

/** The result of a step that met a secret: later steps get `real`, and everyone else gets `shown`. */
export class Masked {
  constructor(
    readonly shown: unknown,
    readonly real: unknown,
  ) {}
}

export const shownOf = (value: unknown) => (value instanceof Masked ? value.shown : value);
export const realOf = (value: unknown) => (value instanceof Masked ? value.real : value);

/** Redacts within base64 text, so that it can still be decoded. */
function redactEncoded(value: unknown, secrets: Secrets): unknown {
  if (Array.isArray(value)) return value.map((item) => redactEncoded(item, secrets));
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, redactEncoded(field, secrets)]));
  if (typeof value !== "string" || !BASE64.test(value)) return value;
  const decoded = Buffer.from(value, "base64").toString();
  return secrets.occurIn(decoded) ? Buffer.from(secrets.redactText(decoded)).toString("base64") : value;
}

type Input = [Subject, CallContext];

/** Undefined if the real input will do. */
function maskedInput(source: string, subject: Subject, context: CallContext): Input | undefined {
  const { secrets } = context;
  const body = shownOf(subject.body);
  if (CALLS_FUNCTION.test(source)) {
    const seen = [body, subject.headers, withPlainNumbers(context.args)];
    if (secrets.occurIn(JSON.stringify(seen))) {
      const decodable = source.includes("$base64decode") ? redactEncoded(seen, secrets) : seen;
      const [redacted, headers, args] = secrets.redactData(decodable) as [unknown, Fields | undefined, Fields];
      return [
        { ...subject, body: redacted, headers },
        { ...context, args, hasBigints: false },
      ];
    }
  }
  return body === subject.body ? undefined : [{ ...subject, body }, context];
}

type Evaluate = (...input: Input) => unknown;

async function evaluateBoth(evaluate: Evaluate, masked: Input, [subject, context]: Input): Promise<Masked> {
  const [shown, real] = await Promise.allSettled(
    [masked, [{ ...subject, body: realOf(subject.body) }, context] as Input].map(async (input) => evaluate(...input)),
  );
  if (real?.status === "fulfilled")
    return new Masked(shown?.status === "fulfilled" ? shown.value : REDACTED, real.value);
  // The real failure may quote a piece of the secret.
  if (shown?.status === "rejected") throw shown.reason;
  throw new ToolFailure("transform_error", `The transform of ${context.tool.name} failed on a value that is secret.`);
}

/**
 * Runs `evaluate`, which applies `plans`, so that no part of a secret is in what a caller is shown.
 * The subject's body may be `Masked`, and so may the result if it is for a step.
 */
export function evaluateMasked(
  plans: readonly (ExpressionPlan | undefined)[],
  subject: Subject,
  context: CallContext,
  evaluate: Evaluate,
): unknown {
  let source = "";
  for (const plan of plans) source += plan?.jsonata ?? "";
  const masked = maskedInput(source, subject, context);
  if (!masked) return evaluate(subject, context);
  return context.isForStep ? evaluateBoth(evaluate, masked, [subject, context]) : evaluate(...masked);
}
