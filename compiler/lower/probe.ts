import { readsContext } from "../../runtime/plan/context-use.js";
import { signInOf } from "../../runtime/plan/http.js";
import type { CheckPlan, EntryPlan, ExecutionPlan, HttpPlan, Template } from "../../runtime/plan/project.js";
import { field, type Node, scalarOf } from "../source/nodes.js";
import type { Settings } from "./context/tool-context.js";
import { argumentsOf, type ToolContext, unlessEmpty, variablesOf } from "./context/tool-context.js";
import { confinementOf } from "./kinds/http/confinement.js";
import { type LoweredUrl, lowerUrl, originOf } from "./kinds/http/url.js";
import { kindOf } from "./kinds/table.js";
import { lowerTemplate } from "./template/lowering.js";

export type LoweredCheck = { command: Template } | { url: LoweredUrl };

/** `context` must have no parameters, as a check runs without arguments. */
export function lowerCheck(node: Node | undefined, settings: Settings, context: ToolContext): LoweredCheck | undefined {
  const [command, address] = [scalarOf(field(node, "command")), scalarOf(field(node, "url"))];
  if (command) return { command: lowerTemplate(command, "plain", context).template };
  return address && { url: lowerUrl(address, settings, context) };
}

const isSameForAll = (plan: unknown) => argumentsOf(plan).length === 0 && !readsContext(plan);

/** Gives a check the tool's credentials: its `auth`, `tls` and `socket`, its fixed headers, and any key that it sends in the query. */
export function planCheck(
  check: LoweredCheck,
  execution: ExecutionPlan,
  settings: Settings,
  secrets: readonly string[],
): CheckPlan {
  if ("command" in check) return check;
  const { headers = [], params = [], auth, tls, socket, url = [] } = kindOf(execution).credentials(execution);
  const isFixed = ([, plan]: EntryPlan) => ("const" in plan || "text" in plan) && isSameForAll(plan);
  const request: HttpPlan = {
    type: "http",
    method: "GET",
    url: check.url.template,
    params: unlessEmpty(
      params.filter((entry) => isFixed(entry) && variablesOf(entry).some((name) => secrets.includes(name))),
    ),
    headers: unlessEmpty(headers.filter((entry) => entry[0] !== "content-type" && isFixed(entry))),
    auth: isSameForAll(auth) ? auth : undefined,
    tls,
    socket,
    toolOrigin: (tls || socket) && !check.url.isRelative && url.length > 0 ? originOf(url) : undefined,
    // It runs for no user, so being asked for one shows that the service is up.
    output: signInOf({ auth }) && !isSameForAll(auth) ? { acceptStatus: [401, 403] } : undefined,
    // A listing waits for it, and a passing fault is forgiven anyway.
    retry: { attempts: 1 },
  };
  if (request.auth?.type === "session") request.login = request.auth.tool;
  request.confinement = confinementOf(request, check.url, settings, secrets);
  return { request, variables: [...new Set(variablesOf(request))] };
}
