import { parseKeepingSpelling } from "../../core/json/exact-numbers.js";
import { type Fields, isRecord } from "../../core/json/value.js";

/** It looks like a number with a spelling of its own, and would have every message read a second time. */
const VERSION = /"jsonrpc": ?"2\.0"/;

const asBatch = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

function callParams(message: unknown): Fields | undefined {
  const params = isRecord(message) && message.method === "tools/call" ? message.params : undefined;
  return isRecord(params) && isRecord(params.arguments) ? params : undefined;
}

/**
 * Parses a message or a batch, with the numbers in a call's arguments kept as they were written, as `dispatch` keeps
 * them. A client in Python sends a 64-bit id with every digit.
 */
export function parseMessages(text: string): unknown {
  const value: unknown = JSON.parse(text);
  const calls = asBatch(value).map(callParams);
  if (!calls.some(Boolean)) return value;
  const exact = asBatch(parseKeepingSpelling(text.replace(VERSION, '"jsonrpc":""'), value));
  for (const [at, params] of calls.entries()) if (params) params.arguments = callParams(exact[at])?.arguments;
  return value;
}
