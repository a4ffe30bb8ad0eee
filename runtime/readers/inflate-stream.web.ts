import { BYTES_AT_ONCE, stillBrotli } from "./inflate.web.js";

/** For what `fetch` has left compressed. */
export async function* inflateStream(
  format: CompressionFormat | "br",
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  if (format === "br") throw stillBrotli();
  const { readable, writable } = new DecompressionStream(format);
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  let fault: unknown;
  const feed = async () => {
    try {
      for await (const chunk of chunks)
        for (let at = 0; at < chunk.length; at += BYTES_AT_ONCE)
          await writer.write(chunk.slice(at, at + BYTES_AT_ONCE));
      await writer.close();
    } catch (thrown) {
      fault = thrown;
      await writer.abort(thrown);
    }
  };
  feed().catch(() => {});
  try {
    for (let part = await reader.read(); !part.done; part = await reader.read()) yield part.value;
  } catch (thrown) {
    throw fault ?? thrown;
  } finally {
    reader.cancel().catch(() => {});
  }
}
