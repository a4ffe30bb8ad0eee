import { createBrotliDecompress, createGunzip, createInflate, createInflateRaw } from "node:zlib";

const DECODERS = {
  gzip: createGunzip,
  br: createBrotliDecompress,
  deflate: createInflate,
  "deflate-raw": createInflateRaw,
};

/** What `chunks` throws is thrown only after all that came before it, which `pipeline` would discard. */
export async function* inflateStream(
  format: keyof typeof DECODERS,
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  const decoder = DECODERS[format]({ chunkSize: 64 * 1024 });
  const feeding = (async () => {
    for await (const chunk of chunks) await new Promise((written) => decoder.write(chunk, written));
    decoder.end();
  })();
  let fault: unknown;
  feeding.catch((thrown) => {
    fault = thrown;
    decoder.push(null);
  });
  yield* decoder;
  if (fault) throw fault;
}
