// Where one call's server is, as its settings, variables and context make it. Nothing here has an effect.
import { isSecretOf } from "../../catalog/tool.js";
import type { CallContext } from "../../context/call-context.js";
import type { HttpChannel } from "../../context/http-channel.js";
import type { Environment } from "../../core/api.js";
import { compact } from "../../core/json/value.js";
import type { Soon } from "../../core/soon.js";
import { checkStaysInFolder } from "../../local/fixed-folder.js";
import { LOCAL_SETTINGS } from "../../local/settings.js";
import { ByVariables, isFixed, variablesOf } from "../../plan/by-variables.js";
import type { McpPlan } from "../../plan/mcp.js";
import { renderCommand } from "../../processes/render.js";
import { isSandboxed } from "../../processes/sandbox-policy.js";
import { REDACTED } from "../../result/redaction.js";
import { type RenderInput, variablesOnly } from "../../templates/template.js";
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

function renderProgram(plan: McpPlan, input: RenderInput) {
  const rendered = renderCommand(commandOf(plan), input);
  return { rendered, text: JSON.stringify(rendered) };
}

/** Most servers' settings read no context, and need not be rendered again at each call. */
const fixedPrograms = new WeakMap<McpPlan, ByVariables<ReturnType<typeof renderProgram>> | null>();

function programEndpoint(plan: McpPlan, context: CallContext): Endpoint {
  if (!fixedPrograms.has(plan)) {
    const command = commandOf(plan);
    const render = (env: Environment) => renderProgram(plan, variablesOnly(env));
    fixedPrograms.set(plan, isFixed(command) ? new ByVariables(command, render) : null);
  }
  const { rendered, text } =
    fixedPrograms.get(plan)?.get(context.variables ?? context.env) ?? renderProgram(plan, context);
  const { argv, stdin, cwd, variables } = rendered;
  const [isConfined, isFolderChosen] = [isSandboxed(plan, context.host), !isFixed(plan.cwd)];
  if (plan.cwd && cwd && isFolderChosen && context.problems.length === 0) checkStaysInFolder(cwd, plan.cwd, context);
  return {
    protocol: plan.protocol,
    command: { argv, stdin, cwd, variables, isSandboxed: isConfined, isFolderChosen },
    key: () => (isConfined ? `sandbox ${text}` : text),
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
