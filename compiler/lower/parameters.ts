import type { ParametersSchema } from "../../runtime/core/api.js";
import type { ExecutionPlan } from "../../runtime/plan/project.js";
import type { Report } from "../diagnostics/reporter.js";
import { describePlace } from "../diagnostics/source-file.js";
import { entriesOf, field, isDamaged, type Mapping, scalarOf } from "../source/nodes.js";
import type { Parameters } from "./context/tool-context.js";
import { kindOf } from "./kinds/table.js";
import { CONTEXT_PLACEHOLDER } from "./template/plain-text.js";
import { lowerProperties } from "./values/parameter-schema.js";

/** By name, whether they were written as a map or as a list. */
export function parameterEntries(tool: Mapping, report: Report): Omit<Parameters, "schema"> {
  const node = field(tool, "parameters");
  const entries = new Map(entriesOf(node).map((entry) => [entry.key.spelling, entry]));
  let uncertain = isDamaged(node) || (isDamaged(tool) && node?.kind !== "map");
  for (const item of node?.kind === "list" ? node.items : []) {
    const key = scalarOf(field(item, "name"));
    const earlier = key && entries.get(key.spelling);
    if (!key || item.kind !== "map") uncertain = true;
    else if (earlier)
      report(
        "duplicate_name",
        key,
        `The parameter "${key.spelling}" is already defined at ${describePlace(earlier.key)}.`,
        "Rename or remove one of them.",
      );
    else
      entries.set(key.spelling, {
        key,
        value: { ...item, entries: new Map([...item.entries].filter(([name]) => name !== "name")) },
      });
  }
  return { entries, uncertain };
}

export function lowerParameters(tool: Mapping, report: Report): Parameters {
  const { entries, uncertain } = parameterEntries(tool, report);
  const { properties, required } = lowerProperties([...entries.values()], report);
  for (const [name, { key }] of entries) {
    if (!CONTEXT_PLACEHOLDER.test(JSON.stringify(properties[name]))) continue;
    const hint = "Put the placeholder where the value is sent, or pin the parameter to it.";
    report("misplaced_context", key, "The context cannot be used in a parameter, which the model sees.", hint);
  }
  const schema: ParametersSchema = {
    type: "object",
    properties,
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
  return { schema, entries, uncertain };
}

const CURSOR = {
  type: "string",
  description: "The next_cursor of the previous result, to get more. Keep the other arguments the same.",
};

/** A paged tool gains the parameter that resumes it. */
export function withCursorParameter(
  { schema, entries }: Parameters,
  executions: readonly ExecutionPlan[],
  report: Report,
): ParametersSchema {
  if (!executions.some((execution) => kindOf(execution).isPaged(execution))) return schema;
  const own = entries.get("cursor")?.key;
  if (own)
    report(
      "duplicate_name",
      own,
      'A paged tool gets a "cursor" parameter by itself.',
      "Remove this one, or rename it.",
    );
  return { ...schema, properties: { ...schema.properties, cursor: CURSOR } };
}
