import { ANYTHING } from "../../runtime/arguments/schema-shape.js";
import { getOwn } from "../../runtime/core/json/value.js";
import { suggest } from "../../runtime/core/names.js";
import type { ToolPlan, ToolsetPlan } from "../../runtime/plan/project.js";
import type { Report } from "../diagnostics/reporter.js";
import { entriesOf, isNull, type Node } from "../source/nodes.js";
import { valueProblem } from "./checks/value-check.js";
import type { DeclaredContext } from "./context/tool-context.js";
import { lowerContextPin } from "./context-pin.js";
import { kindOf } from "./kinds/table.js";
import { typedValue, warnOfUnreadVariable } from "./literals/typed-value.js";
import type { LoweredTool } from "./tool.js";

const LIST_OF_NAMES = { type: "array", items: { type: "string", minLength: 1 } };

function settingsFor({ executions }: ToolPlan): string[] {
  return [...new Set(executions.flatMap((execution) => kindOf(execution).toolsetSettings(execution)))];
}

/** A toolset's `config`. The entries of external tools are checked only at run time, when their schemas are known. */
export function lowerConfig(
  node: Node | undefined,
  tools: ReadonlyMap<string, LoweredTool>,
  toolNames: ReadonlySet<string>,
  declared: DeclaredContext,
  report: Report,
): NonNullable<ToolsetPlan["config"]> {
  return entriesOf(node).map(({ key, value }) => {
    const [, name = "", setting = ""] = /^([^.]*)\.(.*)$/s.exec(key.spelling) ?? [];
    const tool = tools.get(name);
    const properties = tool?.plan.parameters.properties;
    const settings = tool ? settingsFor(tool.plan) : [];
    const schema = getOwn(properties, setting) ?? (settings.includes(setting) ? LIST_OF_NAMES : undefined);
    const fromContext = lowerContextPin(value, declared, report);
    const pinned = fromContext?.written ?? typedValue(value, schema ?? ANYTHING, report);
    const problem = schema && !fromContext && valueProblem(pinned, schema, true);
    if (!toolNames.has(name))
      report("unknown_tool", key, `Unknown tool "${name}".`, () => suggest(name, toolNames, "tools"));
    else if (tool && !schema && !tool.broken)
      report(
        "invalid_pin",
        key,
        `${name} has no parameter ${settings.length > 0 ? "or setting " : ""}"${setting}".`,
        () =>
          setting === "allowed_commands" && settings.includes("packages")
            ? "Its program is fixed, so there is nothing to narrow."
            : suggest(
                setting,
                [...Object.keys(properties ?? {}), ...settings],
                settings.length > 0 ? "names" : "parameters",
              ),
      );
    else if (problem)
      report(
        "invalid_pin",
        isNull(value) ? key : value,
        `This value does not fit ${key.spelling}: ${problem}.`,
        "Correct the value or the parameter.",
      );
    else if (!fromContext) warnOfUnreadVariable(value, "toolsets.yaml", report);
    else if (schema === LIST_OF_NAMES)
      report(
        "misplaced_context",
        value,
        `"${setting}" cannot come from the context, as the model is told of it.`,
        "Write the names out.",
      );
    return fromContext ? [name, setting, pinned, fromContext.template] : [name, setting, pinned];
  });
}
