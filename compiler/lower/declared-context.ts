// The `context` of toolsets.yaml.
import { compact } from "../../runtime/core/json/value.js";
import type { Report } from "../diagnostics/reporter.js";
import { entriesOf, field, flagOf, isDamaged, type Mapping, textOf } from "../source/nodes.js";
import type { DeclaredContext } from "./context/tool-context.js";
import { lowerSchema } from "./values/parameter-schema.js";

/** `isReadable` is false if the file has an error, which may have cost it a declaration. */
export function lowerDeclaredContext(root: Mapping | undefined, isReadable: boolean, report: Report): DeclaredContext {
  const node = field(root, "context");
  const entries = entriesOf(node).map(({ key, value }) => [
    key.spelling,
    compact({
      schema: lowerSchema(value, key, report),
      claim: textOf(field(value, "claim")),
      required: flagOf(field(value, "required")),
    }),
  ]);
  return { names: Object.fromEntries(entries), uncertain: !isReadable && (!node || isDamaged(node)) };
}
