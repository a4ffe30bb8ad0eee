import type { Resource } from "../../context/host.js";
import type { Fields } from "../../core/json/value.js";

/** What a server's tool gave, as one value. */
export interface McpAnswer {
  body: unknown;
  isError?: boolean | undefined;
}

/** Answers in the server's place. A `body` that is text counts as a block of text. */
export type McpStandIn = (tool: string, args: Fields) => McpAnswer;

export const MCP_STAND_IN: Resource<McpStandIn | undefined> = { open: () => undefined };
export const MCP_OBSERVER: Resource<((answer: McpAnswer) => void) | undefined> = { open: () => undefined };
