// Answers that depart from the protocol. The official client would drop some unheard, and describe others at length.
import { isJSONRPCResultResponse, specTypeSchemas } from "@modelcontextprotocol/client";
import { ToolFailure } from "../../core/failure.js";
import { type Fields, isRecord } from "../../core/json/value.js";
import { summarizeBody } from "../../result/error-body.js";

export const malformed = (why: string) =>
  new ToolFailure("invalid_response", `The MCP server's answer does not follow the protocol: ${why}`);

const shown = (value: unknown) => (isRecord(value) ? summarizeBody(value) : JSON.stringify(value));

function withoutNulls(value: unknown): unknown {
  if (!isRecord(value) || !Object.values(value).includes(null)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null));
}

function tidyBlock(block: unknown): unknown {
  const hasResource = isRecord(block) && isRecord(block.resource);
  return withoutNulls(hasResource ? { ...block, resource: withoutNulls(block.resource) } : block);
}

/** Many servers write `null` for a field of the protocol that they mean to leave out. */
export function tidyAnswer({ id, result, error }: Fields): Fields {
  const hasBlocks = isRecord(result) && Array.isArray(result.content);
  const tidy = withoutNulls(hasBlocks ? { ...result, content: (result.content as unknown[]).map(tidyBlock) } : result);
  if (error === undefined || error === null) return { jsonrpc: "2.0", id, result: tidy };
  return { jsonrpc: "2.0", id, error, ...(tidy !== undefined && tidy !== null && { result: tidy }) };
}

/** Why a tidy answer is neither a result nor an error, if it is not. */
export function faultOfAnswer(answer: Fields): string | undefined {
  const { result, error } = answer;
  if (error !== undefined) {
    if (result !== undefined) return `it has both a result and an error: ${shown(error)}`;
    const isWhole = isRecord(error) && Number.isSafeInteger(error.code) && typeof error.message === "string";
    return isWhole ? undefined : `its error lacks a numeric code or a message: ${shown(error)}`;
  }
  if (result === undefined) return "it has neither a result nor an error.";
  if (!isRecord(result)) return `its result is not an object: ${shown(result)}`;
  const isSound = result._meta === undefined || isJSONRPCResultResponse({ ...answer, id: 0 });
  return isSound ? undefined : `its _meta cannot be read: ${shown(result._meta)}`;
}

/** Why the client refused a result. `words` are its own, which may be pages of a validator's findings. */
export function faultOfResult(result: Fields, words: string): string {
  const { content = [], isError = false, structuredContent = {} } = result;
  if (!Array.isArray(content)) return `its content is not a list: ${shown(content)}`;
  const { validate } = specTypeSchemas.ContentBlock["~standard"];
  const at = content.findIndex((block) => validate(block).issues);
  if (at >= 0) return `block ${at + 1} of its content is of no known type, or lacks a field: ${shown(content[at])}`;
  if (typeof isError !== "boolean") return `its isError is not true or false: ${shown(isError)}`;
  if (!words.includes("\n")) return words;
  if (!isRecord(structuredContent)) return `its structuredContent is not an object: ${shown(structuredContent)}`;
  return `its result lacks a field, or has one of the wrong type: ${shown(result)}`;
}
