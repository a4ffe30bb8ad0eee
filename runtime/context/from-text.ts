import { branchesOf, typesOf } from "../arguments/schema-shape.js";
import { parseKeepingDigits } from "../core/json/exact-numbers.js";
import type { ContextDeclaration } from "../plan/project.js";

/** A value of the context from a source that has only text, such as a flag. What does not fit stays text, for a call to refuse. */
export function contextValueOf(text: string, { schema }: ContextDeclaration): unknown {
  const types = (branchesOf(schema) ?? [schema]).flatMap(typesOf);
  if (types.length === 0 || types.includes("string")) return text;
  try {
    return parseKeepingDigits(text);
  } catch {
    return text;
  }
}
