// The sizes that OpenAI allows a strict schema.

import { asSchema, propertiesOf } from "../../arguments/schema-shape.js";
import type { JsonSchema } from "../../core/api.js";
import { type SchemaPath, subschemas } from "./subschemas.js";

/** What keeps a schema from being strict. `reason` completes a sentence about the part at `path`. */
export interface Obstacle {
  path: SchemaPath;
  reason: string;
}

export const MOST_LEVELS = 10;
const LONG_ENUM = { values: 250, characters: 15_000 };
const TOTALS = { properties: 5000, "enum values": 1000, "characters of names and enum values": 120_000 };

const charactersIn = (values: unknown[]) => values.reduce<number>((sum, value) => sum + String(value).length, 0);

/** Measures the strict form, as the nulls that it adds to enums count too. */
export function sizeObstacle(strict: JsonSchema): Obstacle | undefined {
  const counts = { properties: 0, "enum values": 0, "characters of names and enum values": 0 };
  for (const [schema, path] of subschemas(strict)) {
    const names = Object.keys(propertiesOf(schema));
    const definitions = Object.keys({ ...asSchema(schema.$defs), ...asSchema(schema.definitions) });
    const values = Array.isArray(schema.enum) ? schema.enum : [];
    if (values.length > LONG_ENUM.values && charactersIn(values) > LONG_ENUM.characters)
      return { path, reason: `has an enum of over ${LONG_ENUM.values} values and ${LONG_ENUM.characters} characters` };
    counts.properties += names.length;
    counts["enum values"] += values.length;
    counts["characters of names and enum values"] += charactersIn([...names, ...definitions, ...values]);
    for (const what of Object.keys(TOTALS) as (keyof typeof TOTALS)[]) {
      if (counts[what] > TOTALS[what]) return { path, reason: `takes the schema past ${TOTALS[what]} ${what}` };
    }
  }
  return undefined;
}
