import { messageOf, ToolFailure } from "../core/failure.js";
import { inflate } from "./inflate.js";

const MOST_LAYERS = 3;

export function formatOf(encoding: string, bytes: Uint8Array) {
  if (encoding === "gzip" || encoding === "x-gzip") return "gzip";
  if (encoding === "br") return "br";
  // "deflate" should have a zlib header, but some servers send the bare stream.
  const [method = 0, flags] = bytes;
  const hasZlibHeader = flags !== undefined && (method & 0x0f) === 8 && (method * 256 + flags) % 31 === 0;
  if (encoding === "deflate") return hasZlibHeader ? "deflate" : "deflate-raw";
  throw new ToolFailure("invalid_response", `The reply is compressed with "${encoding}", which was not asked for.`);
}

/** Those of a Content-Encoding, in the order in which they are undone. */
export function encodingsOf(contentEncoding: string): string[] {
  const layers = contentEncoding
    .toLowerCase()
    .split(",")
    .map((layer) => layer.trim());
  const encodings = layers.filter((layer) => layer && !["identity", "none", "utf-8"].includes(layer)).reverse();
  if (encodings.length > MOST_LAYERS)
    throw new ToolFailure("invalid_response", "The reply is compressed too many times.");
  return encodings;
}

export function inflationFailure(thrown: unknown, encoding: string): ToolFailure {
  if (thrown instanceof ToolFailure) return thrown;
  return new ToolFailure(
    "invalid_response",
    `The reply is not valid ${encoding}: ${messageOf(thrown).replace(/\.$/, "")}.`,
  );
}

/** Undoes a Content-Encoding. It stops at the limit, so a small reply cannot grow into a huge one. */
export async function decompress(body: Uint8Array, contentEncoding: string, maxBytes: number): Promise<Uint8Array> {
  let bytes = body;
  for (const encoding of encodingsOf(contentEncoding)) {
    try {
      bytes = await inflate(formatOf(encoding, bytes), bytes, maxBytes);
    } catch (thrown) {
      throw inflationFailure(thrown, encoding);
    }
  }
  return bytes;
}
