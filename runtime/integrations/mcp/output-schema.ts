import { fromJsonSchema, type JsonSchemaType } from "@modelcontextprotocol/server";
import type { JsonSchema } from "../../core/api.js";
import { BoundedCache } from "../../core/bounded-cache.js";

/** Gives what is wrong with a value, if anything. */
export type OutputCheck = (value: unknown) => Promise<string | undefined>;

const checks = new BoundedCache<string, { check?: OutputCheck }>(5_000);

const checksByObject = new WeakMap<JsonSchema, { check?: OutputCheck }>();

function compile({ $id: _, ...schema }: JsonSchema): { check?: OutputCheck } {
  try {
    // The validator remembers a schema by its $id, and would go on using one that has since been edited.
    const { validate } = fromJsonSchema(schema as JsonSchemaType)["~standard"];
    return { check: async (value) => (await validate(value)).issues?.map(({ message }) => message).join("; ") };
  } catch {
    return {};
  }
}

/**
 * Clients throw on a result that breaks its schema, so it is checked first, with the validator that they use.
 * Gives nothing for a schema that they could not compile, which is then not advertised.
 */
export function outputCheckFor(schema: JsonSchema | undefined): OutputCheck | undefined {
  if (!schema) return undefined;
  const compiled = checksByObject.get(schema) ?? checks.obtain(JSON.stringify(schema), () => compile(schema));
  checksByObject.set(schema, compiled);
  return compiled.check;
}
