import { promisify } from "node:util";
import { brotliDecompress, constants, gunzip, inflateRaw, inflate as inflateZlib } from "node:zlib";
import { tooLarge } from "./too-large.js";

const DECODERS = { gzip: gunzip, br: brotliDecompress, deflate: inflateZlib, "deflate-raw": inflateRaw };

export async function inflate(format: keyof typeof DECODERS, bytes: Uint8Array, maxBytes: number): Promise<Uint8Array> {
  const decode = promisify(DECODERS[format] as typeof gunzip);
  try {
    return await decode(bytes, { maxOutputLength: maxBytes, chunkSize: 4 * constants.Z_DEFAULT_CHUNK });
  } catch (thrown) {
    throw (thrown as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE" ? tooLarge(maxBytes) : thrown;
  }
}
