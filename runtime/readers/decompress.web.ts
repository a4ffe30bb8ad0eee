// `fetch` has undone the encoding already, so only a program's own dispatcher could leave one.
import { ToolFailure } from "../core/failure.js";

export async function decompress(_body: Uint8Array, contentEncoding: string, _maxBytes: number): Promise<Uint8Array> {
  throw new ToolFailure("invalid_response", `The reply is still compressed with "${contentEncoding}".`);
}
