import type { Tool } from "../../../runtime/catalog/tool.js";
import type { Environment } from "../../../runtime/core/api.js";
import { readVariable } from "../../../runtime/core/environment.js";
import { isRecord } from "../../../runtime/core/json/value.js";
import { toolsUsedBy } from "../../../runtime/plan/uses.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";

/** Parts of a plan that hold the author's data, in which a key called `env` means nothing. */
const DATA_KEYS = new Set(["const", "literal", "lowered", "parameters", "outputSchema"]);

function collect(plan: unknown, found: Map<string, boolean>): void {
  if (Array.isArray(plan)) for (const item of plan) collect(item, found);
  if (!isRecord(plan)) return;
  for (const [key, value] of Object.entries(plan)) {
    if (DATA_KEYS.has(key)) continue;
    if (key === "env" || key === "notEnv" || key === "requires")
      for (const name of [value].flat())
        if (typeof name === "string") found.set(name, key === "requires" || found.get(name) === true);
    collect(value, found);
  }
}

const targetsOf = ({ executions }: Tool) => executions.flatMap((execution) => toolsUsedBy(execution).needs);

/** The variables that the selected tools and their steps read, sorted, whether or not they are set. */
export function neededVariables({ catalog, selection }: OpenRegistry): { name: string; isRequired: boolean }[] {
  const selected = catalog.sorted.filter(
    ({ name, internal }) => !internal && selection.enables(name) && selection.whyDisabled(name).length === 0,
  );
  const tools = new Set(selected);
  const found = new Map<string, boolean>();
  for (const { enableWhenEnv } of selection.request.enabled ? Object.values(catalog.layout.toolsets ?? {}) : [])
    if (enableWhenEnv) found.set(enableWhenEnv, false);
  for (const tool of tools) {
    collect(tool, found);
    for (const target of targetsOf(tool).flatMap((name) => catalog.get(name) ?? [])) tools.add(target);
  }
  return [...found.keys()].sort().map((name) => ({ name, isRequired: found.get(name) === true }));
}

const NETWORK_VARIABLES = [
  ...["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  ...["NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "SSL_CERT_FILE", "SSL_CERT_DIR"],
];

/** Only those that are set: a client passes an unset one on as the text `${NAME}`, which Node would take for a path. */
export const networkVariables = (env: Environment) =>
  NETWORK_VARIABLES.filter((name) => readVariable(env, name)).map((name) => ({ name, isRequired: false }));
