// The part of the plan format for tools of other MCP servers. As with the rest, it only ever grows.
import type { HttpPlan, RateLimitPlan } from "./http.js";
import type { EntryPlan, ExecutionBase, ValuePlan } from "./project.js";

/** It has either `argv` or `request`. Neither reads an argument. */
export interface McpPlan extends ExecutionBase {
  type: "mcp";
  /** The server's name for the tool. */
  tool: string;
  /** Without it, the arguments pass as they are. */
  args?: ValuePlan;
  /** The revision that the server is known to speak. */
  protocol?: string;
  argv?: ValuePlan[];
  cwd?: ValuePlan;
  variables?: EntryPlan[];
  /** True or false for every program, so that an outline tells one from an address. */
  sandbox?: boolean;
  /** The address of a server on Streamable HTTP, with its credentials and connection. */
  request?: HttpPlan;
  /** That of `request`, stated apart so that an outline has it too. */
  login?: string;
  rateLimit?: RateLimitPlan;
  maxResponseBytes?: number;
}
