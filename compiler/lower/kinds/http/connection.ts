import { type HttpPlan, isArgumentUrl } from "../../../../runtime/plan/http.js";
import type { Template } from "../../../../runtime/plan/project.js";
import { field } from "../../../source/nodes.js";
import type { Settings, ToolContext } from "../../context/tool-context.js";
import { lowerConnectionSetting, lowerTls } from "../../values/tls.js";
import type { LoweredUrl } from "./url.js";

export function lowerConnection(
  settings: Settings,
  url: LoweredUrl,
  context: ToolContext,
): Pick<HttpPlan, "tls" | "socket"> {
  const socket = field(settings, "socket");
  if (socket && isArgumentUrl(url.template) && !url.home)
    context.report(
      "conflicting_keys",
      socket,
      "A socket never serves a host that an argument chooses, so this one would not be used.",
      'Fix the host, as in "url: http://localhost/{{segments path}}".',
    );
  return {
    tls: lowerTls(field(settings, "tls"), context),
    socket: lowerConnectionSetting(socket, "socket", context),
  };
}

/** Whether it has a setting that no variable can turn off. */
export function needsOwnConnections({ tls, socket }: HttpPlan): boolean {
  const isOptional = (part: Template[number]) => typeof part === "object" && "env" in part && part.fallback === "";
  return [tls?.ca, tls?.cert, socket].some((template) => template?.some((part) => !isOptional(part)));
}
