import { getOwn } from "../../../core/json/value.js";
import { defer } from "../budget.js";
import type { Procedure } from "../procedure.js";
import { HIGHER_ORDER_FUNCTIONS } from "./higher-order.js";
import { NUMBER_FUNCTIONS } from "./number.js";
import { SEARCH_FUNCTIONS } from "./search.js";
import { type BuiltIn, toProcedure } from "./signature.js";
import { STRUCTURE_FUNCTIONS } from "./structure.js";
import { TEXT_FUNCTIONS } from "./text.js";

const LIBRARY: Record<string, BuiltIn> = {
  ...TEXT_FUNCTIONS,
  ...SEARCH_FUNCTIONS,
  ...NUMBER_FUNCTIONS,
  ...STRUCTURE_FUNCTIONS,
  ...HIGHER_ORDER_FUNCTIONS,
};

/** The rest of JSONata's functions. A plan that names one, as a later compiler's may, is deferred. */
export const INTERPRETER_ONLY: ReadonlySet<string> = new Set([
  "clone",
  "eval",
  "formatBase",
  "formatInteger",
  "formatNumber",
  "millis",
  "now",
  "parseInteger",
  "random",
  "shuffle",
]);

export function builtInNamed(name: string): Procedure | undefined {
  if (INTERPRETER_ONLY.has(name)) defer();
  const definition = getOwn(LIBRARY, name);
  return definition && toProcedure(definition);
}
