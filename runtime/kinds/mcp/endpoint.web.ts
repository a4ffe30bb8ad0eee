import type { CallContext } from "../../context/call-context.js";
import type { HttpChannel } from "../../context/http-channel.js";
import type { McpPlan } from "../../plan/mcp.js";
import { lackFailure } from "../../platform/lacks.js";

export interface Endpoint {
  protocol: string | undefined;
  command?: never;
  channel: HttpChannel;
  key(): Promise<string>;
  preview(): object;
}

export async function endpointOf({ request, protocol }: McpPlan, context: CallContext): Promise<Endpoint> {
  if (!request) throw lackFailure("programs");
  const channel = (await context.host.part("channel")())(request, context);
  return { protocol, channel, key: channel.identify, preview: channel.preview };
}
