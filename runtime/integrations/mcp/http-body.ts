import type { IncomingMessage, ServerResponse } from "node:http";
import { isJsonContentType, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { nestsDeeperThan } from "../../core/json/nesting.js";
import { describeBytes } from "../../core/quantities.js";
import { parseMessages } from "./exact-arguments.js";
import { Refusal } from "./http-access.js";

/** Far above the limit on arguments, so that those get the tool's own error. The SDK overflows its stack on far more. */
const MOST_LEVELS = 1_000;

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

export function sendRefusal(response: ServerResponse, { status, code, message, headers }: Refusal): void {
  sendJson(response, status, { jsonrpc: "2.0", id: null, error: { code, message } }, headers);
}

/** What is over the limit is read and dropped. Hanging up would reset a client that is still sending, unanswered. */
function readBytes(request: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const tooLarge = () => new Refusal(413, `The body may be at most ${describeBytes(limit)}`);
    const cutOff = () => new Refusal(400, "The body was cut off");
    if (request.destroyed) return reject(cutOff());
    if (Number(request.headers["content-length"]) > limit) return reject(tooLarge());
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limit) chunks.push(chunk);
      else if (size - chunk.length <= limit) reject(tooLarge());
    });
    request.on("end", () => resolve(Buffer.concat(chunks))).on("error", () => reject(cutOff()));
  });
}

function parseBody(text: string): unknown {
  try {
    return parseMessages(text);
  } catch {
    throw new Refusal(400, "Parse error: the body is not JSON", {}, ProtocolErrorCode.ParseError);
  }
}

export async function readJsonBody(request: IncomingMessage, limit: number): Promise<unknown> {
  if (!isJsonContentType(request.headers["content-type"] ?? null))
    throw new Refusal(415, "Content-Type must be application/json");
  const text = (await readBytes(request, limit)).toString();
  if (nestsDeeperThan(MOST_LEVELS, text))
    throw new Refusal(
      400,
      `The body may be nested at most ${MOST_LEVELS} levels deep`,
      {},
      ProtocolErrorCode.InvalidRequest,
    );
  return parseBody(text);
}
