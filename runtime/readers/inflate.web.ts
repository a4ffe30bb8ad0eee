import { joinBytes } from "../core/bytes.js";
import { ToolFailure } from "../core/failure.js";
import { tooLarge } from "./too-large.js";

/** Workers inflates all that it is given at once, so it is given little. */
export const BYTES_AT_ONCE = 4096;

export const stillBrotli = () =>
  new ToolFailure("invalid_response", 'The reply is still compressed with "br", which the web platform cannot undo.');

/** For what `fetch` has left compressed. */
export async function inflate(
  format: CompressionFormat | "br",
  bytes: Uint8Array,
  maxBytes: number,
): Promise<Uint8Array> {
  if (format === "br") throw stillBrotli();
  const parts: Uint8Array[] = [];
  let [at, size] = [0, 0];
  const source = new ReadableStream<BufferSource>({
    pull(controller) {
      if (at >= bytes.length) return controller.close();
      controller.enqueue(bytes.slice(at, at + BYTES_AT_ONCE));
      at += BYTES_AT_ONCE;
    },
  });
  const reader = source.pipeThrough(new DecompressionStream(format)).getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    parts.push(part.value);
    size += part.value.length;
    if (size <= maxBytes) continue;
    await reader.cancel();
    throw tooLarge(maxBytes);
  }
  return joinBytes(parts);
}
