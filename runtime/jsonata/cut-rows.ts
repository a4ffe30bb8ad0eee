// What a transform makes of a part of the rows must not pass for the whole answer.
import type { CallContext } from "../context/call-context.js";
import { ToolFailure } from "../core/failure.js";
import { isRecord } from "../core/json/value.js";
import { counted } from "../core/quantities.js";
import type { SqlPlan } from "../plan/sql.js";
import { Masked, realOf } from "./masked.js";

/** Whether the transform passed its whole input on, as a value or as JSON text. */
function holdsInput(value: unknown): boolean {
  if (typeof value === "string") return /\],\s*"truncated": ?true/.test(value);
  if (isRecord(value) && value.truncated === true && "rows" in value) return true;
  return typeof value === "object" && value !== null && Object.values(value).some(holdsInput);
}

/** `result` was made from the first `count` rows, and there were more. */
export function withCutShown(
  result: unknown,
  count: number,
  plan: Pick<SqlPlan, "covers" | "maxRows">,
  { tool }: CallContext,
): unknown {
  const value = realOf(result);
  if (!plan.covers || count >= (plan.covers.first ?? Infinity) || holdsInput(value)) return result;
  if (isRecord(value) && !("truncated" in value) && tool.outputSchema?.additionalProperties !== false) {
    const marked = (form: unknown) => (isRecord(form) ? { ...form, truncated: true } : form);
    return result instanceof Masked ? new Masked(marked(result.shown), marked(value)) : marked(value);
  }
  if (count === plan.maxRows) return result;
  const fix = plan.maxRows ? 'raise "max_response_size"' : 'state "max_rows" as the most that are wanted';
  throw new ToolFailure(
    "response_too_large",
    `The query gave more than ${counted(count, "row")}, and the transform of ${tool.name} would hide that the rest are missing. Ask for fewer. Or count and sum in SQL, read "truncated" in the transform, or in the SQL tool ${fix}.`,
  );
}
