// The schema of what a call gives, for its TypeScript type. Only a stated schema is in the plan, and so sent to clients.
import type { JsonSchema } from "../../runtime/core/api.js";
import type { ExecutionPlan, ToolPlan } from "../../runtime/plan/project.js";
import { ANY_VALUE, anyOf, expressionType, itemOptions, listOf, type ValueType } from "./expression-type.js";

const [TEXT, NUMBER, FLAG, NULL] = [{ type: "string" }, { type: "number" }, { type: "boolean" }, { type: "null" }];

const objectOf = (always: Record<string, JsonSchema>, sometimes: Record<string, JsonSchema> = {}): JsonSchema => ({
  type: "object",
  properties: { ...always, ...sometimes },
  required: Object.keys(always),
});

/** What a transform would see, where the runtime makes it. */
function bodyOf(plan: ExecutionPlan): ValueType {
  const always = (schema: JsonSchema) => ({ options: [schema], mayBeAbsent: false });
  if (plan.type === "sql")
    return always(
      objectOf({ rows: listOf([{ type: "object" }]), ...(plan.writes && { affected: NUMBER }) }, { truncated: FLAG }),
    );
  if (plan.type !== "http" || !plan.download) return ANY_VALUE;
  return always(
    objectOf({ path: plan.output?.acceptStatus ? anyOf([TEXT, NULL]) : TEXT, bytes: NUMBER, mime_type: TEXT }),
  );
}

const mayBeCut = (schema: JsonSchema): JsonSchema =>
  schema.properties ? { ...schema, properties: { truncated: FLAG, ...schema.properties } } : schema;

function resultOptions(plan: ExecutionPlan): JsonSchema[] {
  const { transform, list } = plan.output ?? {};
  const { options, mayBeAbsent } = transform ? expressionType(transform.jsonata) : bodyOf(plan);
  if (plan.type === "http" && plan.stream) return [objectOf({ items: listOf(options), complete: FLAG })];
  if (plan.type === "http" && plan.pagination)
    return [objectOf({ items: listOf(options) }, { total: NUMBER, next_cursor: TEXT })];
  const forms = "covers" in plan && plan.covers ? options.map(mayBeCut) : options;
  if (!list) return mayBeAbsent ? [...forms, NULL] : forms;
  // One row of a path that ends in `[ ]` is wrapped in a list, and such a path has no known type.
  return [listOf(options.filter(({ type }) => type !== "null").flatMap(itemOptions))];
}

/** Undefined if the result may be anything. */
export function resultSchema({ outputSchema, executions }: ToolPlan): JsonSchema | undefined {
  if (outputSchema) return outputSchema;
  const options = executions.flatMap(resultOptions);
  return options.length > 0 && options.every(({ type }) => type !== undefined) ? anyOf(options) : undefined;
}
