// The environment of an offline test. It never reads the real one, so a test gives the same result everywhere.

import type { ProjectPlan, ToolPlan } from "../../runtime/plan/project.js";
import { toolsUsedBy } from "../../runtime/plan/uses.js";
import type { Script } from "./test-case.js";

/** The variables that start an address, or stand in its host. */
export function addressVariables(
  plan: unknown,
  found = new Map<string, { at: string; fallback?: string }>(),
): typeof found {
  if (typeof plan !== "object" || plan === null) return found;
  const { env, at, fallback } = plan as { env?: unknown; at?: string; fallback?: string };
  if (typeof env === "string" && (at === "base" || at === "host")) found.set(env, { at, fallback });
  for (const inner of Object.values(plan)) addressVariables(inner, found);
  return found;
}

/** The tool, and the tools that it calls or that its overrides look for. */
export function toolsBehind(tool: ToolPlan, project: ProjectPlan): ToolPlan[] {
  const found = new Set([tool]);
  for (const { executions, overrides = [] } of found) {
    const called = executions.map(toolsUsedBy).flatMap(({ needs, may }) => [...needs, ...may]);
    const wanted = overrides.flatMap((override) => (override.hide && override.notTools) || []);
    for (const other of project.tools) if (called.includes(other.name) || wanted.includes(other.name)) found.add(other);
  }
  return [...found];
}

/** The test's own variables, and a stand-in for each other one that is required. */
export function offlineEnvironment(test: Script, project: ProjectPlan): Record<string, string> {
  const tools = toolsBehind(test.tool, project);
  const addresses = addressVariables(tools);
  const env: Record<string, string> = {};
  for (const { requires = [], executions } of tools) {
    // A test chooses an alternative by giving a variable that only it needs, or by unsetting one of the earlier ones'.
    const possible = executions.filter((execution) => !execution.requires?.some((name) => test.env[name] === null));
    const given = (index: number) => possible[index]?.requires?.filter((name) => test.env[name]).length ?? 0;
    const chosen = possible.find((_, index) => possible.every((__, other) => given(index) >= given(other)));
    for (const name of [...requires, ...(chosen?.requires ?? [])]) {
      const label = name.toLowerCase().replaceAll("_", "-");
      const at = addresses.get(name)?.at;
      env[name] =
        at === "base"
          ? /port$/.test(label)
            ? "8080"
            : `https://${label}.test`
          : at === "host"
            ? `${label}.test`
            : `test-${label}`;
    }
  }
  for (const [name, value] of Object.entries(test.env)) {
    if (value === null) delete env[name];
    else env[name] = value;
  }
  return env;
}

/** Lets a test name an address without knowing its stand-in. Other text is left as it is. */
export function expandVariables(text: string, env: Readonly<Record<string, string>>): string {
  return text.replace(/\$\{(\w+)\}/g, (whole, name: string) =>
    Object.hasOwn(env, name) ? (env[name] as string) : whole,
  );
}

/** Whether a real call may be made without asking anyone. Only the project's plan has the hints of a tool's steps. */
export function isPlainRead(tool: ToolPlan, project: ProjectPlan): boolean {
  const isRead = project.tools.find(({ name }) => name === tool.name)?.readOnly ?? false;
  return isRead && !toolsBehind(tool, project).some(({ confirm }) => confirm);
}
