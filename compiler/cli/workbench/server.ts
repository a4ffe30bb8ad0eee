// The HTTP side of the workbench: who may ask, and the page's own files.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { text as textOf } from "node:stream/consumers";
import { messageOf } from "../../../runtime/core/failure.js";
import { describeBytes } from "../../../runtime/core/quantities.js";
import { packageFile } from "../../package-files.js";
import { SOURCE_LIMITS } from "../../source/limits.js";
import { causeOf } from "../file-errors.js";
import { tell, UserError } from "../terminal.js";
import { isOperation, readInput } from "./inputs.js";
import type { InputOf, Operation, OutputOf } from "./protocol.js";

export type Handlers = {
  [Name in Operation]: (input: InputOf<Name>, signal: AbortSignal) => OutputOf<Name> | Promise<OutputOf<Name>>;
};

interface Answer {
  status?: number;
  type?: string;
  body: string | Buffer;
}

/** A whole file, with room for JSON's escapes. */
const LARGEST_REQUEST = 3 * SOURCE_LIMITS.fileBytes;

const ASSETS = new Map([
  ["main.js", "text/javascript"],
  ["main.css", "text/css"],
  ["icon.svg", "image/svg+xml"],
]);

const asset = (name: string) => readFileSync(packageFile(`dist/workbench/${name}`));
const refusal = (status: number, body: string): Answer => ({ status, body });

/** The nonce is for the style sheet that the editor adds. */
const headersWith = (nonce: string) => ({
  "content-security-policy": `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'`,
  "cache-control": "no-store",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
});

function isSame(given: string, token: string): boolean {
  return Buffer.byteLength(given) === token.length && timingSafeEqual(Buffer.from(given), Buffer.from(token));
}

/** Another site can make a browser send requests here, and can point a name of its own at this address. */
function isFromOwnPage({ headers: { host, origin }, socket }: IncomingMessage): boolean {
  const own = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  return own.includes(host ?? "") && (origin === undefined || origin === `http://${host}`);
}

function failureOf(thrown: unknown): Answer {
  if (thrown instanceof UserError) return refusal(400, thrown.message);
  if (thrown instanceof Error && "syscall" in thrown)
    return refusal(400, `The file cannot be used: ${causeOf(thrown)}.`);
  tell(`hermes-compile has a bug; please report it.\n${(thrown as Error)?.stack ?? messageOf(thrown)}`);
  return refusal(500, "hermes-compile has a bug. The terminal has the details; please report it.");
}

async function operate<Name extends Operation>(
  name: Name,
  handlers: Handlers,
  request: IncomingMessage,
  signal: AbortSignal,
): Promise<Answer> {
  if (request.method !== "POST") return refusal(405, "Use POST.");
  if (!request.headers["content-type"]?.startsWith("application/json")) return refusal(415, "Send JSON.");
  if (!(Number(request.headers["content-length"]) <= LARGEST_REQUEST))
    return refusal(413, `This is too large. A file may hold ${describeBytes(SOURCE_LIMITS.fileBytes)}.`);
  const output = await handlers[name](readInput(name, await textOf(request).catch(() => "")), signal);
  return { type: "application/json", body: JSON.stringify(output) };
}

interface WorkbenchServer {
  server: Server;
  /** Everything is served under it, and it holds the token. */
  path: string;
  /** Resolves once the requests that are under way have ended. */
  idle(): Promise<unknown>;
}

export function createWorkbenchServer(handlers: Handlers, stopping: AbortSignal): WorkbenchServer {
  const running = new Set<Promise<Answer>>();
  const token = randomBytes(16).toString("hex");
  const answer = async (request: IncomingMessage, signal: AbortSignal, nonce: string): Promise<Answer> => {
    if (!isFromOwnPage(request)) return refusal(403, "The workbench answers only its own page, on this machine.");
    const [, given = "", name = ""] = /^\/([^/?]*)\/([^?]*)/.exec(request.url ?? "") ?? [];
    if (!isSame(given, token))
      return refusal(403, 'Open the whole address that "hermes-compile dev" printed. It is new for each run.');
    if (isOperation(name)) return operate(name, handlers, request, signal);
    if (name === "") return { type: "text/html", body: asset("index.html").toString().replace("NONCE", nonce) };
    const type = ASSETS.get(name);
    return type ? { type, body: asset(name) } : refusal(404, "There is no such page.");
  };
  const server = createServer(async (request, response) => {
    const nonce = randomBytes(16).toString("hex");
    const left = new AbortController();
    response.on("close", () => left.abort());
    const answering = answer(request, AbortSignal.any([left.signal, stopping]), nonce).catch(failureOf);
    running.add(answering);
    const { status = 200, type = "text/plain", body } = await answering;
    running.delete(answering);
    response.writeHead(status, { ...headersWith(nonce), "content-type": `${type}; charset=utf-8` }).end(body);
  });
  return { server, path: `/${token}/`, idle: () => Promise.all(running) };
}
