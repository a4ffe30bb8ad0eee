export const NDJSON_READER = async (bytes: Uint8Array, contentType: string) =>
  (await import("./ndjson.js")).read(bytes, contentType);
export const SSE_READER = async (bytes: Uint8Array, contentType: string) =>
  (await import("./sse.js")).read(bytes, contentType);
