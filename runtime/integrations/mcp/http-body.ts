import type { IncomingMessage } from "node:http";
import { isJsonContentType, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { nestsDeeperThan } from "../../core/json/nesting.js";
import { describeBytes } from "../../core/quantities.js";
import { parseMessages } from "./exact-arguments.js";
import { Refusal } from "./http-access.js";

/** Far above the limit on arguments, so that those get the tool's own error. The SDK overflows its stack on far more. */
const MOST_LEVELS = 1_000;

export const refusalResponse = ({ status, code, message, headers }: Refusal) =>
  Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status, headers });

const tooLarge = (limit: number) => new Refusal(413, `The body may be at most ${describeBytes(limit)}`);
const cutOff = () => new Refusal(400, "The body was cut off");

/** What is over the limit is read and dropped. Hanging up would reset a client that is still sending, unanswered. */
export function readNodeBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (request.destroyed) return reject(cutOff());
    if (Number(request.headers["content-length"]) > limit) return reject(tooLarge(limit));
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) chunks.push(chunk);
      else if (size - chunk.length <= limit) reject(tooLarge(limit));
    });
    request.on("end", () => resolve(Buffer.concat(chunks))).on("error", () => reject(cutOff()));
  });
}

/** Gives nothing if it is over the limit. */
export async function readStream(stream: ReadableStream<Uint8Array> | null, limit: number) {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream ?? []) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function readFetchBody(request: Request, limit: number): Promise<Buffer> {
  if (request.bodyUsed)
    throw new TypeError("The request's body has been read already. Mount mcpHandler before any body parser.");
  if (Number(request.headers.get("content-length")) > limit) throw tooLarge(limit);
  const bytes = await readStream(request.body, limit).catch(() => Promise.reject(cutOff()));
  if (!bytes) throw tooLarge(limit);
  return bytes;
}

export function checkContentType(type: string | undefined): void {
  if (!isJsonContentType(type ?? null)) throw new Refusal(415, "Content-Type must be application/json");
}

export function parseBody(bytes: Buffer): unknown {
  const text = bytes.toString();
  if (nestsDeeperThan(MOST_LEVELS, text))
    throw new Refusal(
      400,
      `The body may be nested at most ${MOST_LEVELS} levels deep`,
      {},
      ProtocolErrorCode.InvalidRequest,
    );
  try {
    return parseMessages(text);
  } catch {
    throw new Refusal(400, "Parse error: the body is not JSON", {}, ProtocolErrorCode.ParseError);
  }
}
