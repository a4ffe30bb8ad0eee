// Where one call's server is, as its settings, variables and context make it. Nothing here has an effect.
import { isSecretOf } from "../../catalog/tool.js";
import type { CallContext } from "../../context/call-context.js";
import type { HttpChannel } from "../../context/http-channel.js";
import { compact } from "../../core/json/value.js";
import type { Soon } from "../../core/soon.js";
import { checkStaysInFolder } from "../../local/fixed-folder.js";
import { LOCAL_SETTINGS } from "../../local/settings.js";
import { isFixed, variablesOf } from "../../plan/by-variables.js";
import type { McpPlan } from "../../plan/mcp.js";
import { renderCommand } from "../../processes/render.js";
import { isSandboxed } from "../../processes/sandbox-policy.js";
import { REDACTED } from "../../result/redaction.js";
import { commandOf, type ServerCommand } from "./program.js";

export interface Endpoint {
  protocol: string | undefined;
  command?: ServerCommand;
  channel?: HttpChannel;
  /** Calls with equal keys share a server. */
  key(): Soon<string>;
  preview(): object;
}

/** Redaction skips short secrets, so a preview is made with the secrets left out. */
function previewProgram(plan: McpPlan, context: CallContext): object {
  const { env, tool, host } = context;
  const hidden = variablesOf(plan)
    .filter((name) => isSecretOf(tool, name))
    .map((name) => [name, REDACTED]);
  const shown = { ...context, env: { ...env, ...Object.fromEntries(hidden) } };
  const { argv, cwd, variables } = renderCommand(commandOf(plan), shown);
  const sandbox = isSandboxed(plan, host) ? host.resource(LOCAL_SETTINGS).sandboxType : undefined;
  return compact({ argv, cwd, env: variables, sandbox });
}

function programEndpoint(plan: McpPlan, context: CallContext): Endpoint {
  const command = {
    ...renderCommand(commandOf(plan), context),
    isSandboxed: isSandboxed(plan, context.host),
    isFolderChosen: !isFixed(plan.cwd),
  };
  if (plan.cwd && command.cwd && context.problems.length === 0) checkStaysInFolder(command.cwd, plan.cwd, context);
  return {
    protocol: plan.protocol,
    command,
    key: () => JSON.stringify(command),
    preview: () => previewProgram(plan, context),
  };
}

export function endpointOf(plan: McpPlan, context: CallContext): Soon<Endpoint> {
  const { request, protocol } = plan;
  if (!request) return programEndpoint(plan, context);
  return context.host
    .part("channel")()
    .then((open) => {
      const channel = open(request, context);
      return { protocol, channel, key: channel.identify, preview: channel.preview };
    });
}
