// A test of an MCP server's tool starts no server. Each call is a request, and takes one response.
import { stringifyExact, withPlainNumbers } from "../../runtime/core/json/exact-numbers.js";
import { jsonOrText } from "../../runtime/readers/decode.js";
import type { McpStandIn } from "../../runtime/tooling/index.js";
import type { Playback } from "./playback.js";
import { expandVariables } from "./stand-ins.js";

export function playMcpTools(playback: Playback): McpStandIn {
  return (tool, args) => {
    const request = { method: "", url: new URL("about:blank"), headers: {}, body: undefined };
    const { body = null, isError } = playback.next({ ...request, tool, args: withPlainNumbers(args) });
    return { body: jsonOrText(expandVariables(stringifyExact(body), playback.env)), isError };
  };
}
