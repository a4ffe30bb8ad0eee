import type { ToolSchema } from "../../runtime/core/api.js";

/** A rule of thumb across tokenizers: four ASCII characters to a token, and one token for any other character. */
export function tokensOfText(text: string): number {
  const ascii = text.replace(/[^ -~]/g, "").length;
  return Math.ceil(ascii / 4) + text.length - ascii;
}

export const estimateTokens = (schema: ToolSchema) => tokensOfText(JSON.stringify(schema));
