// An expression could cut a secret into pieces that redaction no longer knows. So what a caller is shown is computed
// from input that is redacted already.

import type { CallContext } from "../context/call-context.js";
import type { Secrets } from "../context/secrets.js";
import { withPlainNumbers } from "../core/json/exact-numbers.js";
import type { Fields } from "../core/json/value.js";
import type { ExpressionPlan } from "../plan/project.js";
import { REDACTED } from "../result/redaction.js";
import { canCutText, type Subject } from "./evaluate.js";
import { Masked, mapParts, piecesOfSecrets, realOf, shownOf, withRealChances } from "./masked.js";

const DEPENDS_ON_CHANCE = /\$(?:random|shuffle|now|millis)\b/;
/** A longer difference between the two forms is a whole text, and not a piece of a secret. */
const LONGEST_PIECE = 4_096;

export const decodesBase64 = (source: string) => /\$base64(?:decode|text)/.test(source);

function redactEncoded(value: unknown, secrets: Secrets): unknown {
  if (typeof value === "string") return secrets.redactWithinBase64(value);
  return mapParts(value, (part) => redactEncoded(part, secrets));
}

type Input = [Subject, CallContext];

/** Undefined if the real input will do. */
function maskedInput(source: string, subject: Subject, context: CallContext): Input | undefined {
  const { secrets } = context;
  const body = shownOf(subject.body);
  if (canCutText(source)) {
    const seen = [body, subject.headers, withPlainNumbers(context.args)];
    if (secrets.occurIn(JSON.stringify(seen))) {
      const decodable = decodesBase64(source) ? redactEncoded(seen, secrets) : seen;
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

async function evaluateBoth(
  source: string,
  evaluate: Evaluate,
  masked: Input,
  [subject, context]: Input,
): Promise<Masked> {
  let failure: unknown;
  const evaluateShown = async () => {
    try {
      return await evaluate(...masked);
    } catch (thrown) {
      failure = thrown;
      return REDACTED;
    }
  };
  let shown = await evaluateShown();
  let real: unknown;
  try {
    real = await evaluate({ ...subject, body: realOf(subject.body) }, context);
  } catch (thrown) {
    // This one can say more, as it quotes no secret.
    throw failure ?? thrown;
  }
  if (DEPENDS_ON_CHANCE.test(source)) shown = withRealChances(shown, await evaluateShown(), real);
  // A later step may give a piece back, in its result or its error.
  if (failure === undefined)
    for (const piece of piecesOfSecrets(real, shown))
      if (piece.length <= LONGEST_PIECE && !context.secrets.occurIn(piece)) context.secrets.add(piece);
  return new Masked(shown, real);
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
  return context.isForStep ? evaluateBoth(source, evaluate, masked, [subject, context]) : evaluate(...masked);
}
