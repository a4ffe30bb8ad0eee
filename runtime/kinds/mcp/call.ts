import type { Client, RequestOptions } from "@modelcontextprotocol/client";
import type { CallContext } from "../../context/call-context.js";
import { ToolFailure } from "../../core/failure.js";
import type { Fields } from "../../core/json/value.js";
import { LIMITS } from "../../core/limits.js";
import { callLimiter } from "../../limits/call-limiter.js";
import type { McpPlan } from "../../plan/mcp.js";
import { ASK_FOR_LESS } from "../../readers/too-large.js";
import { answerOf } from "./answer.js";
import { Refused } from "./connection.js";
import type { Endpoint } from "./endpoint.js";
import { SERVERS } from "./servers.js";
import type { McpAnswer } from "./stand-ins.js";

export async function callServer(
  plan: McpPlan,
  endpoint: Endpoint,
  args: Fields,
  context: CallContext,
): Promise<McpAnswer> {
  const { host, control, tool, notes, writes } = context;
  const limiter = plan.rateLimit && callLimiter(plan.rateLimit, context);
  if (limiter) await limiter.acquire(control);
  const errand = {
    context,
    channel: endpoint.channel,
    maxBytes: plan.maxResponseBytes ?? LIMITS.responseBytes,
    // Logging in twice does no harm.
    write: tool.readOnly || notes.onLoginReply ? undefined : writes.begin(),
  };
  const params = { name: plan.tool, arguments: args };
  // All that `callTool` adds is headers, and a check against the server's schema, which is not wanted.
  const send = (client: Client, options: RequestOptions) =>
    endpoint.channel ? client.callTool(params, options) : client.request({ method: "tools/call", params }, options);
  try {
    const result = await host.resource(SERVERS).use(endpoint, errand, (connection) => connection.ask(errand, send));
    return answerOf(result, plan.output?.format !== undefined);
  } catch (thrown) {
    if (thrown instanceof Refused) {
      if (errand.write?.fate === "in_doubt") throw thrown.with({ code: "outcome_unknown" });
      return { body: thrown.message, isError: true };
    }
    // To ask for less would be to write again.
    if (errand.write && thrown instanceof ToolFailure && thrown.code === "response_too_large")
      throw thrown.with({ message: thrown.message.replace(ASK_FOR_LESS, "") });
    throw thrown;
  } finally {
    limiter?.release(control);
  }
}
