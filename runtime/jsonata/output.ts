import type { CallContext } from "../context/call-context.js";
import { ToolFailure } from "../core/failure.js";
import { isRecord } from "../core/json/value.js";
import { andThen, type Soon } from "../core/soon.js";
import type { OutputPlan } from "../plan/project.js";
import { summarizeBody } from "../result/error-body.js";
import { evaluateExpression, type Subject } from "./evaluate.js";
import { realOf, shownOf } from "./masked.js";
import { evaluateMasked } from "./masking.js";

/** JSONata's own truth: empty things, and lists of nothing but false things, are false. */
export function isTrue(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(isTrue);
  return isRecord(value) ? Object.keys(value).length > 0 : Boolean(value);
}

/** Throws if `error_when` finds a failure inside a successful reply. */
export async function checkForApiError(output: OutputPlan, subject: Subject, context: CallContext): Promise<void> {
  const { errorWhen, errorMessage } = output;
  const real = { ...subject, body: realOf(subject.body) };
  if (!errorWhen || !isTrue(await evaluateExpression(errorWhen, "error_when", real, context))) return;
  const stated =
    errorMessage &&
    (await evaluateMasked([errorMessage], subject, context, (...input) =>
      evaluateExpression(errorMessage, "error_message", ...input),
    ));
  const detail = summarizeBody(shownOf(stated) ?? shownOf(subject.body)) || "no message was given";
  throw new ToolFailure("api_error", `${context.tool.name} failed: ${detail}`);
}

function transformed({ transform, list }: OutputPlan, subject: Subject, context: CallContext): Soon<unknown> {
  return andThen(
    transform ? evaluateExpression(transform, "transform", subject, context, list) : subject.body,
    (value) => {
      if (transform) context.host.watcher?.transformed(context, transform, [subject.body], [value]);
      if (value === undefined || value === null) return list ? [] : null;
      return list && !Array.isArray(value) ? [value] : value;
    },
  );
}

/** Applies `error_when`, `transform` and `list`. */
export function shapeOutput(output: OutputPlan | undefined, subject: Subject, context: CallContext): Soon<unknown> {
  context.host.watcher?.read(context, subject);
  if (!output) return subject.body;
  return andThen(output.errorWhen && checkForApiError(output, subject, context), () =>
    evaluateMasked([output.transform], subject, context, (...input) => transformed(output, ...input)),
  );
}
