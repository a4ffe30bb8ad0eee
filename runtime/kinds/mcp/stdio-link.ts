import type { JSONRPCMessage, TransportSendOptions } from "@modelcontextprotocol/client";
import type { Write } from "../../call/writes.js";
import { ToolFailure } from "../../core/failure.js";
import { stringifyExact } from "../../core/json/exact-numbers.js";
import type { Fields } from "../../core/json/value.js";
import { LIMITS } from "../../core/limits.js";
import { textOf } from "../../core/text.js";
import { checkLaunched } from "../../processes/launcher.js";
import { tooLarge } from "../../readers/too-large.js";
import { type Errand, isAnswer, isRequest, Link, writeIn } from "./link.js";
import { obstacleTo, type Program, type ServerCommand, startProgram } from "./program.js";

const NEW_LINE = 10;
/** Far more is kept than shown, so that a secret which the cut has halved is not among what is shown. */
const KEPT_BYTES = 64 * 1024;
const SHOWN_STDERR_CHARS = 1_000;
const SHOWN_STDOUT_CHARS = 200;

function likelierAnswer(earlier: Buffer | undefined, later: Buffer): Buffer | undefined {
  const isLikely = (line: Buffer | undefined) => line?.includes('"jsonrpc"');
  return later.length === 0 || (isLikely(earlier) && !isLikely(later)) ? earlier : later;
}

export class StdioLink extends Link {
  /** The client takes a transport with these two for stdio, on which silence means an older revision. */
  stderr = Buffer.alloc(0);
  pid: number | undefined;
  #program: Program | undefined;
  #gone: Promise<void> | undefined;
  readonly #asked = new Map<string, { errand: Errand; write: Write | undefined }>();
  /** The line most like a lost answer, of those passed over since it last had nothing to answer. */
  #stray: Buffer | undefined;
  #line: Buffer[] = [];
  #lineBytes = 0;
  #isClosed = false;

  constructor(
    readonly command: ServerCommand,
    errand: Errand,
    keepsDigits: boolean,
  ) {
    super(errand, keepsDigits);
  }

  async start(): Promise<void> {
    const starting = startProgram(this.command, this.latest.context).then((program) => this.#attach(program));
    this.#gone = starting.then(
      ({ gone }) => gone.then(({ exitCode, failure }) => this.#ended(failure ?? this.#exitFailure(exitCode))),
      (thrown) => this.#ended(thrown instanceof ToolFailure ? thrown : undefined),
    );
    await starting;
  }

  #attach(program: Program): Program {
    this.#program = program;
    this.pid = program.child.pid;
    program.stdout.on("data", (chunk: Buffer) => this.#take(chunk));
    program.stdout.once("end", () => {
      this.isOver = true;
      program.stop(false);
    });
    program.child.once("exit", () => {
      this.isOver = true;
    });
    program.stderr.on("data", (chunk: Buffer) => {
      this.stderr = Buffer.concat([this.stderr, chunk]).subarray(-KEPT_BYTES);
    });
    if (this.#isClosed) program.stop(true);
    return program;
  }

  #ended(failure: ToolFailure | undefined): void {
    this.isOver = true;
    if (!this.#isClosed) this.failure ??= failure;
    this.onclose?.();
  }

  /** The end of what it wrote to stderr, as a sentence to add to a message. */
  lastWords(): string {
    const words = this.latest.context.secrets.redactText(textOf(this.stderr)).trim().slice(-SHOWN_STDERR_CHARS);
    return words && ` Its stderr ends: ${words}`;
  }

  /** An answer is never dug out of a line, since a log of some other exchange would look the same. */
  override explainSilence({ context }: Errand): string {
    const unended = Buffer.concat(this.#line, Math.min(this.#lineBytes, KEPT_BYTES));
    const line = likelierAnswer(this.#stray, unended);
    const words = line && context.secrets.redactText(textOf(line)).trim().slice(0, SHOWN_STDOUT_CHARS);
    const what = line === unended ? "text with no newline after it" : "a line that is no message";
    return words ? ` The MCP server's stdout had ${what}, which was passed over. Logs belong on stderr: ${words}` : "";
  }

  #exitFailure(exitCode: number): ToolFailure {
    const program = this.command.argv[0] as string;
    try {
      const finished = { exitCode, stdout: Buffer.alloc(0), stderr: this.stderr };
      if (this.command.isSandboxed)
        checkLaunched(finished, program, () => obstacleTo(this.command, this.latest.context));
    } catch (thrown) {
      return thrown as ToolFailure;
    }
    const message = `The MCP server (${program}) ended with status ${exitCode} before it answered.${this.lastWords()}`;
    return new ToolFailure("command_error", message);
  }

  #take(chunk: Buffer): void {
    for (let start = 0; start < chunk.length && !this.failure; ) {
      const end = chunk.indexOf(NEW_LINE, start);
      const part = chunk.subarray(start, end < 0 ? chunk.length : end);
      start += part.length + 1;
      this.#line.push(part);
      this.#lineBytes += part.length;
      if (this.#lineBytes > LIMITS.responseBytes) this.#checkLine();
      if (end < 0 || this.failure) return;
      const line = this.#line.length === 1 ? part : Buffer.concat(this.#line);
      this.#line = [];
      this.#lineBytes = 0;
      this.#read(line);
    }
  }

  /** Whose reply a line is shows only at its end, which may never come. So the server is ended, with all its calls. */
  #checkLine(): void {
    let limit: number = LIMITS.responseBytes;
    for (const { maxBytes } of this.errands.values()) limit = Math.max(limit, maxBytes);
    if (this.#lineBytes <= limit) return;
    this.failure = tooLarge(limit);
    this.#line = [];
    void this.close(true);
  }

  #read(line: Buffer): void {
    // An error about a request that could not be read has no id, and so cannot be given to its call.
    const messages = this.parse(textOf(line), line).filter(
      (message) => "method" in message || (message.id ?? null) !== null,
    );
    if (messages.length === 0) this.#stray = likelierAnswer(this.#stray, line.subarray(0, KEPT_BYTES));
    for (const message of messages) {
      if (isAnswer(message)) this.#answer(message, line.length);
      else this.deliver(message);
    }
  }

  #answer(message: Fields, bytes: number): void {
    const { errand, write } = this.#asked.get(String(message.id)) ?? {};
    this.#asked.delete(String(message.id));
    if (errand && bytes > errand.maxBytes) errand.failure = tooLarge(errand.maxBytes);
    this.settle(message, errand, write);
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const errand = isRequest(message) ? this.errands.get(options?.relatedRequestId) : undefined;
    const write = writeIn(message, errand);
    if (errand && this.#asked.size === 0) this.#stray = undefined;
    if (errand && "id" in message) this.#asked.set(String(message.id), { errand, write });
    else if ("method" in message && message.method === "notifications/cancelled")
      this.#asked.delete(String(message.params?.requestId));
    const line = `${stringifyExact(message)}\n`;
    write?.sent();
    this.#program?.stdin?.write(line, (error) => {
      // Only a broken pipe shows that the line's end never arrived.
      if (!errand || (error as NodeJS.ErrnoException | undefined)?.code !== "EPIPE") return;
      write?.notSent();
      errand.wasNotTaken = true;
      this.#program?.stop(false);
    });
  }

  async close(isUrgent = false): Promise<void> {
    // One that has ended by itself still has its reason to give.
    this.#isClosed ||= !this.isOver;
    this.isOver = true;
    this.#program?.stop(isUrgent);
    await this.#gone;
  }
}
