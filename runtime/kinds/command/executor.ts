import { isSecretOf } from "../../catalog/tool.js";
import type { CallContext } from "../../context/call-context.js";
import type { Executor } from "../../context/kind.js";
import { traced } from "../../context/trace.js";
import { ToolFailure } from "../../core/failure.js";
import { compact } from "../../core/json/value.js";
import { LIMITS } from "../../core/limits.js";
import { withComputed } from "../../jsonata/computed.js";
import { shapeOutput } from "../../jsonata/output.js";
import { checkStaysInFolder } from "../../local/fixed-folder.js";
import { PathPolicy } from "../../local/path-policy.js";
import { LOCAL_SETTINGS, listSetting } from "../../local/settings.js";
import { isFixed, variablesOf } from "../../plan/by-variables.js";
import type { CommandPlan } from "../../plan/local.js";
import { type RenderedCommand, renderCommand } from "../../processes/render.js";
import { type Circumstances, folderFor, runCommand } from "../../processes/run-command.js";
import { isSandboxed } from "../../processes/sandbox-policy.js";
import { COMMAND_OBSERVER } from "../../processes/stand-in.js";
import { REDACTED } from "../../result/redaction.js";
import type { RenderInput } from "../../templates/template.js";
import { resultOf } from "./result.js";
import { serveScriptCalls } from "./script-calls.js";

function checkProgram([program]: string[], { config }: CallContext): void {
  if (!program) throw new ToolFailure("invalid_arguments", "The command is empty: name a program to run.");
  const allowed = listSetting(config.allowed_commands);
  if (!allowed || allowed.includes(program)) return;
  throw new ToolFailure(
    "blocked",
    `${program} may not be run: allowed_commands holds only ${allowed.join(", ") || "nothing"}. Run one of them directly, with no shell syntax.`,
  );
}

function circumstancesOf(plan: CommandPlan, { host, script }: CallContext): Circumstances {
  return {
    policy: new PathPolicy(host),
    isSandboxed: isSandboxed(plan, host),
    isFolderChosen: !isFixed(plan.cwd),
    maxOutputBytes: plan.maxOutputBytes ?? LIMITS.responseBytes,
    serve: script && ((channel) => void serveScriptCalls(channel, script)),
  };
}

/** Redaction skips short secrets, so a preview is made with the secrets left out. */
function preview(plan: CommandPlan, input: RenderInput, { env, tool, host }: CallContext): unknown {
  const hidden = variablesOf(plan)
    .filter((name) => isSecretOf(tool, name))
    .map((name) => [name, REDACTED]);
  const { argv, stdin, cwd, variables } = renderCommand(plan, {
    ...input,
    env: { ...env, ...Object.fromEntries(hidden) },
  });
  const sandbox = isSandboxed(plan, host) ? host.resource(LOCAL_SETTINGS).sandboxType : undefined;
  return compact({ type: "command", argv, stdin, cwd, env: variables, sandbox });
}

async function run(plan: CommandPlan, command: RenderedCommand, context: CallContext): Promise<unknown> {
  const { script } = context;
  const variables = { ...command.variables, ...(script && { HERMES_TOOLS: script.tools.join(" ") }) };
  const start = () => runCommand({ ...command, variables }, circumstancesOf(plan, context), context);
  const finished = await (context.host.onTrace
    ? traced(
        context,
        { type: "command", name: context.secrets.redactText(command.argv[0] as string) },
        start,
        ({ exitCode, stdout, stderr }) => ({ status: exitCode, bytes: stdout.length + stderr.length }),
      )
    : start());
  if (!context.notes.onLoginReply) context.host.resource(COMMAND_OBSERVER)?.(finished);
  return shapeOutput(
    plan.output,
    { body: await resultOf(finished, plan, command.argv[0] as string, context) },
    context,
  );
}

export const prepareCommand: Executor<CommandPlan> = (plan, context) =>
  withComputed(plan, context, (input) => {
    const command = renderCommand(plan, input);
    // Nobody is asked to approve what the policy refuses.
    if (!context.isRefused && context.problems.length === 0) {
      checkProgram(command.argv, context);
      if (plan.cwd && command.cwd) {
        checkStaysInFolder(command.cwd, plan.cwd, input);
        folderFor(command.cwd, circumstancesOf(plan, context));
      }
    }
    return { preview: () => preview(plan, input, context), run: () => run(plan, command, context) };
  });
