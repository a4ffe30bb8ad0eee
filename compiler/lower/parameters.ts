import type { ParametersSchema } from "../../runtime/core/api.js";
import type { Report } from "../diagnostics/reporter.js";
import { describePlace } from "../diagnostics/source-file.js";
import { type Entry, entriesOf, field, isDamaged, type Mapping, scalarOf } from "../source/nodes.js";
import { lowerProperties } from "./values/parameter-schema.js";

export interface Parameters {
  schema: ParametersSchema;
  entries: Map<string, Entry>;
  /** Some may have been lost to an error that is already reported, so a name that seems unknown may not be. */
  uncertain: boolean;
}

export function lowerParameters(tool: Mapping, report: Report): Parameters {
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
  const { properties, required } = lowerProperties([...entries.values()], report);
  const schema: ParametersSchema = {
    type: "object",
    properties,
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
  return { schema, entries, uncertain };
}
