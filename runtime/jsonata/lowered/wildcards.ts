// `*` and `**`.
import { defer, spend } from "./budget.js";
import { isList, sequenceOf, withoutDocument } from "./sequence.js";
import { isObject, keysOf } from "./values.js";

function valuesOf(value: unknown): unknown[] {
  return isObject(value) ? keysOf(value).map((key) => value[key]) : [];
}

function flattenInto(target: unknown[], value: unknown): void {
  spend(2);
  if (!isList(value)) target.push(value);
  else for (const item of value) flattenInto(target, item);
}

export function childrenOf(context: unknown, planHasListPath: boolean): unknown {
  const subject = withoutDocument(context);
  // The interpreter lists an array's marks among its children, and a path with `[]` can mark any array there.
  if (isList(subject) && (subject.mark !== undefined || planHasListPath)) defer();
  const values = isList(subject) ? subject : valuesOf(subject);
  const children: unknown[] = [];
  flattenInto(children, values);
  // One array among the children makes the result an array too, however short.
  return values.some(isList) ? children : sequenceOf(children);
}

function collect(found: unknown[], value: unknown): void {
  spend(3);
  if (typeof value === "function") defer();
  if (!isList(value)) found.push(value);
  for (const child of isList(value) ? value : valuesOf(value)) collect(found, child);
}

export function descendantsOf(context: unknown): unknown {
  if (context === undefined) return undefined;
  const found: unknown[] = [];
  collect(found, context);
  return found.length === 1 ? found[0] : sequenceOf(found);
}
