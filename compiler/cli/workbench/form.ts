// From a tool's parameters to a form, and from the form to a request.
import type { Arguments } from "../../../runtime/core/api.js";
import { stringifyExact } from "../../../runtime/core/json/exact-numbers.js";
import { getOwn, isRecord } from "../../../runtime/core/json/value.js";
import type { ProjectPlan } from "../../../runtime/plan/project.js";
import type { LoweredTool } from "../../lower/tool.js";
import { field, plainValue } from "../../source/nodes.js";
import type { FormValues, Parameter, Preview } from "./protocol.js";
import type { Workspace } from "./workspace.js";

const asText = (value: unknown) => (value === undefined || typeof value === "string" ? value : stringifyExact(value));

export function parametersOf({ plan, tests }: LoweredTool): Parameter[] {
  const { properties = {}, required = [] } = plan.parameters;
  const examples = field(
    tests.find((test) => !field(test, "error")),
    "args",
  );
  return Object.entries(properties).map(([name, stated]) => {
    const schema = isRecord(stated) ? stated : {};
    const choices = Array.isArray(schema.enum) ? schema.enum : schema.type === "boolean" ? [true, false] : undefined;
    const example = field(examples, name);
    return {
      name,
      type: [schema.type ?? "any"].flat().join(" or "),
      required: required.includes(name),
      description: asText(schema.description),
      choices: choices?.flatMap((choice) => asText(choice) ?? []),
      fallback: asText(schema.default),
      example:
        example?.kind === "scalar"
          ? example.value === null
            ? undefined
            : example.spelling
          : example && asText(plainValue(example)),
    };
  });
}

/** An empty field is left out, and one that was never touched has its example. Values stay text, as with `call`. */
export function argumentsOf(tool: LoweredTool, values: FormValues): Arguments {
  const given = parametersOf(tool).map(({ name, example }) => [name, getOwn(values, name) ?? example]);
  return Object.fromEntries(given.filter(([, value]) => value));
}

export function previewOf(workspace: Workspace, project: ProjectPlan, name: string, args: Arguments): Promise<Preview> {
  // A check is a request too, and this runs on each keystroke.
  const unchecked = { ...project, tools: project.tools.map((tool) => ({ ...tool, checks: undefined })) };
  return workspace.withRegistry(unchecked, {}, async (opened) => {
    const result = await opened.dryRun(name, args);
    return result.ok ? { request: result.data } : { refusal: result.error.message };
  });
}
