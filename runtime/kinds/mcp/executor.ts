import type { CallContext } from "../../context/call-context.js";
import type { Executor } from "../../context/kind.js";
import { traced } from "../../context/trace.js";
import { utf8Of } from "../../core/bytes.js";
import { ToolFailure } from "../../core/failure.js";
import { withPlainNumbers } from "../../core/json/exact-numbers.js";
import { type Fields, isRecord } from "../../core/json/value.js";
import { andThen } from "../../core/soon.js";
import { withComputed } from "../../jsonata/computed.js";
import { shapeOutput } from "../../jsonata/output.js";
import type { McpPlan } from "../../plan/mcp.js";
import { readBody } from "../../readers/body.js";
import { summarizeBody } from "../../result/error-body.js";
import { renderValue } from "../../templates/value-tree.js";
import { valueOfText } from "./answer.js";
import { type Endpoint, endpointOf } from "./endpoint.js";
import { MCP_OBSERVER, MCP_STAND_IN, type McpAnswer } from "./stand-ins.js";

/** The client is heavy, and neither a dry run nor an offline test needs it. */
let loaded: typeof import("./call.js") | undefined;

async function ask(plan: McpPlan, endpoint: Endpoint, args: Fields, context: CallContext): Promise<McpAnswer> {
  const standIn = context.host.resource(MCP_STAND_IN);
  if (standIn) {
    const { body, isError } = standIn(plan.tool, args);
    return { body: typeof body === "string" && !plan.output?.format ? valueOfText(body) : body, isError };
  }
  loaded ??= await import("./call.js");
  return loaded.callServer(plan, endpoint, args, context);
}

async function run(plan: McpPlan, endpoint: Endpoint, args: Fields, context: CallContext): Promise<unknown> {
  const { host, tool, notes } = context;
  const asking = () => ask(plan, endpoint, args, context);
  const answer = await (host.onTrace
    ? traced(context, { type: "mcp", name: plan.tool }, asking, ({ body, isError }) =>
        isError ? { error: "api_error" } : { bytes: utf8Of(JSON.stringify(body)).length },
      )
    : asking());
  if (!notes.onLoginReply) host.resource(MCP_OBSERVER)?.(answer);
  const { body: given, isError } = answer;
  if (isError) {
    const words = typeof given === "string" ? given : summarizeBody(given);
    throw new ToolFailure("api_error", `${tool.name} failed: ${words || "no message was given"}`);
  }
  const format = plan.output?.format;
  const body =
    format && typeof given === "string" ? await readBody(utf8Of(given), "; charset=utf-8", format, "", context) : given;
  return shapeOutput(plan.output, { body }, context);
}

export const prepareMcp: Executor<McpPlan> = (plan, context) =>
  withComputed(plan, context, (input) => {
    const args = (plan.args ? renderValue(plan.args, input) : context.args) ?? {};
    if (!isRecord(args) && !context.isRefused)
      throw new ToolFailure("transform_error", `"args" of ${context.tool.name} must give a map of arguments.`);
    return andThen(endpointOf(plan, context), (endpoint) => ({
      preview: () => ({ type: "mcp", server: endpoint.preview(), tool: plan.tool, args: withPlainNumbers(args) }),
      run: () => run(plan, endpoint, args as Fields, context),
    }));
  });
