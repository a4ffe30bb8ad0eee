import type { Arguments, JsonSchema } from "../core/api.js";
import { sameJson, setOwn } from "../core/json/value.js";
import { abridged, describePath, MOST_FAULTS } from "./problems.js";
import { type Repaired, repairArguments } from "./repair.js";
import type { SchemaValidator } from "./schema-validator.js";

/** A step's author must give a required argument, and cannot know that a toolset will pin it to the same value. */
export function withoutRestatedPins(given: Arguments, pins: Readonly<Arguments> = {}): Arguments {
  const isRestated = (key: string) => Object.hasOwn(pins, key) && sameJson(given[key], pins[key]);
  return Object.fromEntries(Object.entries(given).filter(([key]) => !isRestated(key)));
}

function validated(repaired: Repaired, validator: SchemaValidator): Repaired {
  const { args, problems, longestString, strings, hasBigints, values } = repaired;
  const violations = validator.problemsWith(args, longestString, strings, hasBigints, values);
  if (violations.length > 0) {
    const refused = new Set(problems.map(({ path }) => describePath(path)));
    for (const violation of violations) if (!refused.has(describePath(violation.path))) problems.push(violation);
  }
  return repaired;
}

const refusedParameters = ({ problems }: Repaired) => new Set(problems.map(({ path }) => path[0]));

/** Repairs and validates. The result holds the problems found, and its arguments are whole only if there are none. */
export function checkArguments(
  given: Arguments,
  schema: JsonSchema,
  validator: SchemaValidator,
  pins?: Readonly<Arguments>,
): Repaired {
  const root = validator.shapeOf(schema);
  const repaired = repairArguments(given, root, pins);
  const isSurelyWrong = repaired.problems.length > 0;
  let checked = validated(repaired, validator);
  if (!isSurelyWrong && checked.problems.length > 0 && checked.reshaped) {
    // A default or a dropped null can be what breaks a rule such as `const` or `maxProperties`.
    const refused = refusedParameters(checked);
    const suspects = new Set([...checked.reshaped].filter((key) => refused.has(key) && Object.hasOwn(given, key)));
    const again = suspects.size > 0 ? validated(repairArguments(given, root, pins, suspects), validator) : checked;
    if (again.problems.length === 0) checked = again;
  }
  // Templates still look for problems of their own, which must not cost as much as sending the value.
  if (checked.problems.length > 0 && checked.values > MOST_FAULTS) {
    for (const key of Object.keys(checked.args)) setOwn(checked.args, key, abridged(checked.args[key], MOST_FAULTS));
  }
  const { args } = checked;
  // A pin holds even when an override has taken its parameter out of the schema.
  for (const [key, pin] of pins ? Object.entries(pins) : [])
    if (!Object.hasOwn(args, key) && pin != null) setOwn(args, key, pin);
  return checked;
}
