import { getOwn } from "../../../runtime/core/json/value.js";
import { suggest } from "../../../runtime/core/names.js";
import type { Place } from "../../diagnostics/source-file.js";
import type { ToolContext } from "./tool-context.js";

/** The declaration of a name of the context, or nothing once it has been reported that the name cannot be read. */
export function declarationOf(name: string, place: Place, { declared, contextRefusal, report }: ToolContext) {
  const declaration = getOwn(declared.names, name);
  const names = Object.keys(declared.names);
  if (contextRefusal) report("misplaced_context", place, "The context cannot be used here.", contextRefusal);
  else if (declaration || declared.uncertain) return declaration;
  else
    report(
      "unknown_context",
      place,
      name ? `The context has no "${name}".` : "This needs a name, as in @context.tenant.",
      () =>
        `${names.length > 0 ? `${suggest(name, names, "names")} ` : ""}Names are declared under "context" in toolsets.yaml.`,
    );
  return undefined;
}
