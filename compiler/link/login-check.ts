// Holds each session against the tool that logs in for it.
import type { LayoutPlan } from "../../runtime/plan/project.js";
import { requestOf, toolsUsedBy } from "../../runtime/plan/uses.js";
import type { Report } from "../diagnostics/reporter.js";
import type { LoweredTool } from "../lower/tool.js";
import { describeCycle } from "./cycles.js";

type Tools = ReadonlyMap<string, LoweredTool>;
type Fault = [message: string, hint: string];

/** The login and each tool that it needs, with the way there. */
function routesFrom(login: string, tools: Tools): Map<string, string[]> {
  const routes = new Map([[login, [login]]]);
  for (const [name, route] of routes)
    for (const used of tools.get(name)?.plan.executions.flatMap((execution) => toolsUsedBy(execution).needs) ?? [])
      if (!routes.has(used)) routes.set(used, [...route, used]);
  return routes;
}

/** Those of its executions, and of its checks. */
function loginsOf(tool: LoweredTool | undefined): string[] {
  const { executions = [], checks = [] } = tool?.plan ?? {};
  const plans = [...executions, ...checks.flatMap((check) => ("request" in check ? check.request : []))];
  return plans.flatMap((plan) => requestOf(plan)?.login ?? []);
}

function faultOf({ plan }: LoweredTool, tools: Tools, layout: LayoutPlan): Fault | undefined {
  const { name, internal, parameters } = plan;
  const routes = [...routesFrom(name, tools)];
  const [user, circle] = routes.find(([used]) => loginsOf(tools.get(used)).includes(name)) ?? [];
  if (circle)
    return [
      `Logging in needs the session that it is to open: ${describeCycle([...circle, name])}.`,
      `Give ${user} "auth: null" under its "execution", and "check: null" if its service has a check.`,
    ];
  if (!internal)
    return [`${name} gives a token, so a model must not be able to call it.`, `Add "internal: true" to ${name}.`];
  const pins = Object.values(layout.toolsets ?? {}).flatMap(({ config = [] }) => config);
  const missing = parameters.required?.filter((wanted) => !pins.some(([tool, key]) => tool === name && key === wanted));
  if (missing?.length)
    return [
      `${name} needs ${missing.join(" and ")}, and a login is given no arguments.`,
      "Take the values from variables, such as ${API_USER}, or give them defaults.",
    ];
  const [asking] = routes.find(([used]) => tools.get(used)?.plan.confirm) ?? [];
  if (!asking) return undefined;
  return [
    `${asking} needs approval, and a login that calls share has nobody to ask.`,
    `Give ${asking} "confirm: false".`,
  ];
}

/** A check runs for a listing, with no context. */
function checkLoginOfCheck({ plan, place }: LoweredTool, tools: Tools, report: Report): void {
  const login = plan.checks?.map((check) => "request" in check && check.request.login).find(Boolean);
  if (!login) return;
  const used = [...routesFrom(login, tools).keys()].map((name) => tools.get(name)?.plan);
  if (!used.some((tool) => tool?.pinned?.templates || tool?.executions.some(({ needsContext }) => needsContext)))
    return;
  const message = `The check of ${plan.name} logs in with ${login}, which needs the context, and a check has none.`;
  report("misplaced_context", place, message, 'Remove the check, or give this tool "check: null".');
}

export function checkLogins(tools: Tools, layout: LayoutPlan, report: Report): void {
  const judged = new Set<string>();
  for (const tool of tools.values()) {
    checkLoginOfCheck(tool, tools, report);
    for (const name of loginsOf(tool)) {
      const login = tools.get(name);
      if (!login || login.broken || judged.has(name)) continue;
      const fault = faultOf(login, tools, layout);
      judged.add(name);
      const place = tool.toolMentions.find((mention) => mention.name === name)?.place ?? tool.place;
      if (fault) report("invalid_login", place, ...fault);
    }
  }
}
