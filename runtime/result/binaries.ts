import { type Fields, isRecord } from "../core/json/value.js";

/** Binary data in a result. */
export interface Binary {
  holder: Fields;
  /** Where `holder` has the base64. */
  key: string;
  mimeType: string;
  base64: string;
}

/** False for JSON text that is sure to hold none. */
export const mayHoldBinary = (json: string) => json.includes('"base64":') || json.includes('"mimeType":');

/** Our own form, or one of MCP's, which a server may repeat in its structured result. */
function binaryOf(holder: Fields): Binary | undefined {
  const { type, uri } = holder;
  const mcpKey = type === "image" || type === "audio" ? "data" : typeof uri === "string" ? "blob" : undefined;
  const [key, mimeType] = mcpKey && mcpKey in holder ? [mcpKey, holder.mimeType] : ["base64", holder.mime_type];
  const base64 = holder[key];
  return typeof mimeType === "string" && typeof base64 === "string" && base64 !== ""
    ? { holder, key, mimeType, base64 }
    : undefined;
}

/** In the order of the text. It keeps its own stack, as a result may be nested deeply. */
export function binariesIn(data: unknown): Binary[] {
  const found: Binary[] = [];
  const pending = [data];
  while (pending.length > 0) {
    const value = pending.pop();
    const binary = isRecord(value) && binaryOf(value);
    if (binary) found.push(binary);
    if (typeof value === "object" && value !== null)
      for (const inner of Object.values(value).reverse()) pending.push(inner);
  }
  return found;
}
