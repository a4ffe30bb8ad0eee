// Compiles an expression whose value is the result. The objects of a projection are made plain field by field as
// they are built, which spares a second walk over them.
import { isRecord } from "../../core/json/value.js";
import type { LoweredPlan, Step } from "../../plan/lowered.js";
import { spendOnText } from "./budget.js";
import { compile } from "./compile.js";
import { compileFixedKeys, hasFixedKeys } from "./construct.js";
import { compilePath } from "./path.js";
import { plainJson } from "./plain-json.js";
import type { Evaluator, Frame, Scope } from "./scope.js";
import { isList, settle } from "./sequence.js";

/** With `asList`, a single row is an item of the list and not the list. */
export type Result = (context: unknown, frame: Frame, asList?: boolean) => unknown;

function finish(value: unknown, asList: boolean | undefined): unknown {
  if (value === undefined) return undefined;
  return plainJson(asList && isList(value) && value.mark === "row" ? [value] : value);
}

function compilePlainObject(plan: LoweredPlan | Step | undefined, scope: Scope): Evaluator | undefined {
  if (!Array.isArray(plan) || plan[0] !== "object") return undefined;
  const [, ...pairs] = plan;
  if (!hasFixedKeys(pairs)) return undefined;
  const keys = pairs.map(([key]) => key);
  const values = pairs.map(([, value]) => compileResult(value, scope));
  const build = compileFixedKeys(keys, values);
  const keyLength = keys.join("").length;
  return (context, frame) => {
    spendOnText(keyLength);
    return build(context, frame);
  };
}

function compilePlainRows(plan: LoweredPlan, scope: Scope): Result | undefined {
  if (!Array.isArray(plan) || (plan[0] !== "path" && plan[0] !== "listPath")) return undefined;
  const [form, ...steps] = plan;
  const row = compilePlainObject(steps.at(-1), scope);
  if (!row) return undefined;
  const path = compilePath(steps, form === "listPath", scope, row);
  return (context, frame, asList) => {
    const rows = settle(path(context, frame));
    if (!isList(rows)) return rows;
    // A path that ends early, on an empty array, gives that array and no objects.
    return isRecord(rows[0]) ? rows.slice() : finish(rows, asList);
  };
}

export function compileResult(plan: LoweredPlan, scope: Scope): Result {
  const plain = compilePlainObject(plan, scope) ?? compilePlainRows(plan, scope);
  if (plain) return plain;
  const evaluate = compile(plan, scope);
  return (context, frame, asList) => finish(evaluate(context, frame), asList);
}
