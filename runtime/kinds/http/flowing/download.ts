// `output.save_to`: writes a reply's body to a file.
import type { CallContext } from "../../../context/call-context.js";
import type { PreparedCall } from "../../../context/kind.js";
import { joinBytes } from "../../../core/bytes.js";
import { ToolFailure } from "../../../core/failure.js";
import { MEGABYTE } from "../../../core/limits.js";
import { describeBytes, parseBytes } from "../../../core/quantities.js";
import { isWellFormed } from "../../../core/unicode.js";
import type { Subject } from "../../../jsonata/evaluate.js";
import { checkForApiError, shapeOutput } from "../../../jsonata/output.js";
import { checkStaysInFolder } from "../../../local/fixed-folder.js";
import { IncomingFile } from "../../../local/incoming-file.js";
import { PathPolicy } from "../../../local/path-policy.js";
import { fileFailure, replaceable } from "../../../local/storage.js";
import type { DownloadPlan } from "../../../plan/http.js";
import type { ExpressionPlan, HttpPlan } from "../../../plan/project.js";
import { decodeText, jsonOrText, mimeTypeOf } from "../../../readers/decode.js";
import { toText } from "../../../templates/helpers.js";
import type { RenderInput } from "../../../templates/template.js";
import { blameFor, renderValue } from "../../../templates/value-tree.js";
import { Exchange } from "../exchange.js";
import { type BodyTaker, type HttpReply, headerOf } from "../message.js";
import { previewRequest } from "../preview.js";
import { readReply } from "../reply.js";
import { renderRequest } from "../request.js";
import { MOST_ERROR_BYTES } from "../send.js";
import { embeddedFile } from "./embedded-file.js";
import { Inflow, plainBody, takenReply } from "./inflow.js";

const DEFAULT_MOST_BYTES = 1024 * MEGABYTE;
const PARTIAL_CONTENT = 206;
const WITHOUT_CONTENT = [204, 205];

/** The defaults of both settings guard memory, which a download does not use. So only what is stated counts. */
function checkSize(bytes: number, { maxResponseBytes }: HttpPlan, { host }: CallContext): void {
  const byPolicy = parseBytes(host.policy.filesystem?.max_file_size);
  const limit = Math.min(maxResponseBytes ?? byPolicy ?? DEFAULT_MOST_BYTES, byPolicy ?? Infinity);
  if (!(bytes > limit)) return;
  const [code, setting] =
    limit === byPolicy
      ? (["blocked", "policy.filesystem.max_file_size"] as const)
      : (["response_too_large", "max_response_size"] as const);
  throw new ToolFailure(
    code,
    `Nothing was saved: the reply is larger than the limit of ${describeBytes(limit)} (${setting}).`,
  );
}

/** A part must not pass for the file, unless the tool has asked for one. */
function checkIsWhole(head: HttpReply): void {
  if (head.status !== PARTIAL_CONTENT || head.request.headers.range) return;
  const range = headerOf(head, "content-range");
  const [, last, size] = /^bytes 0-(\d+)\/(\d+)$/i.exec(range ?? "") ?? [];
  if (Number(last) + 1 === Number(size)) return;
  throw new ToolFailure(
    "invalid_response",
    `Nothing was saved: the server sent only a part of the file (HTTP 206${range ? `, ${range}` : ""}), though no Range was asked for.`,
  );
}

function renderPath({ path: plan }: DownloadPlan, input: RenderInput): string {
  const value = renderValue(plan, input) ?? "";
  const given = typeof value === "object" ? "" : toText(value);
  if (/\0|(?:^|[/\\])$/.test(given) || !isWellFormed(given))
    input.problems.push({ path: blameFor(plan, input), text: "must give a file's path" });
  return given;
}

/** The real path, if a file may be put there. */
function admit(given: string, { host }: CallContext): string {
  try {
    const path = new PathPolicy(host).admit(given, "write");
    replaceable(path, given);
    return path;
  } catch (thrown) {
    throw fileFailure(thrown, given);
  }
}

/** The tries of one call. Each starts a file anew, and only the last may be kept. */
class Download {
  #file: IncomingFile | undefined;
  #bytes = 0;
  #filling: Promise<unknown> | undefined;

  constructor(
    readonly plan: HttpPlan,
    readonly given: string,
    readonly path: string,
    readonly context: CallContext,
    /** A Content-Encoding is then part of the file, as it is of an object in S3. */
    readonly keepsEncoding: boolean,
  ) {}

  readonly take: BodyTaker = (head, flow) => {
    const inflow = new Inflow(flow, this.context.control);
    const taken = this.#fill(head, inflow);
    this.#filling = taken;
    return { inflow, taken };
  };

  async #fill(head: HttpReply, inflow: Inflow): Promise<HttpReply> {
    const { plan, context, keepsEncoding } = this;
    // A short body is also kept in memory, as it may turn out to be an error.
    const short: Uint8Array[] = [];
    let bytes = 0;
    async function* counted() {
      for await (const chunk of keepsEncoding ? inflow : plainBody(head, inflow)) {
        if (context.control.failure) throw context.control.failure;
        bytes += chunk.length;
        checkSize(bytes, plan, context);
        if (bytes <= MOST_ERROR_BYTES) short.push(chunk);
        else short.length = 0;
        yield chunk;
      }
    }
    try {
      checkIsWhole(head);
      checkSize(Number(headerOf(head, "content-length")), plan, context);
      this.#file?.discard();
      this.#file = new IncomingFile(this.path, this.given);
      await this.#file.fill(counted());
    } catch (thrown) {
      throw fileFailure(thrown, this.given);
    }
    this.#bytes = bytes;
    const body = joinBytes(short);
    const text = decodeText(body, headerOf(head, "content-type") ?? "");
    return { ...takenReply(head, body, text ? jsonOrText(text) : null), takenBytes: bytes };
  }

  async #checkIsNoError(reply: HttpReply): Promise<Subject> {
    const { plan, context } = this;
    // This throws for GraphQL's errors.
    const subject = await readReply(plan, reply, context);
    if (plan.output) await checkForApiError(plan.output, subject, context);
    return subject;
  }

  async #fillFromField(field: ExpressionPlan, reply: HttpReply): Promise<void> {
    const { plan, context } = this;
    const bytes = await embeddedFile(field, await this.#checkIsNoError(reply), context);
    // `max_response_size` has been applied to the reply.
    checkSize(bytes.length, { ...plan, maxResponseBytes: undefined }, context);
    if (context.control.failure) throw context.control.failure;
    this.#bytes = bytes.length;
    this.#file = new IncomingFile(this.path, this.given);
    const filling = this.#file.fill([bytes]);
    this.#filling = filling;
    await filling.catch((thrown) => Promise.reject(fileFailure(thrown, this.given)));
  }

  /** The file takes its place last, so that a call which fails has changed nothing. */
  async finish(reply: HttpReply): Promise<unknown> {
    const { plan, context } = this;
    const { status, headers } = reply;
    const contentType = headerOf(reply, "content-type") ?? "";
    const field = plan.download?.base64;
    if (field && status < 300) await this.#fillFromField(field, reply);
    // The body of a status that `accept_status` lets through is not the file that was asked for.
    const file = status < 300 && !WITHOUT_CONTENT.includes(status) ? this.#file : undefined;
    if (status < 300 && !field) await this.#checkIsNoError(reply);
    const body = {
      path: file ? new PathPolicy(context.host).shown(this.path) : null,
      bytes: file ? this.#bytes : 0,
      ...(!field && { mime_type: mimeTypeOf(contentType) || "application/octet-stream" }),
    };
    const result = await shapeOutput({ ...plan.output, errorWhen: undefined }, { body, status, headers }, context);
    if (context.control.failure) throw context.control.failure;
    try {
      file?.keep();
    } catch (thrown) {
      throw fileFailure(thrown, this.given);
    }
    return result;
  }

  async cleanUp(): Promise<void> {
    await Promise.allSettled([this.#filling]);
    this.#file?.discard();
  }
}

export function prepareDownload(plan: HttpPlan, context: CallContext, input: RenderInput): PreparedCall {
  const target = plan.download as DownloadPlan;
  const request = renderRequest(plan, { ...input, env: context.variables ?? input.env }, context.secrets);
  const given = renderPath(target, input);
  const admitted = () => {
    checkStaysInFolder(given, target.path, input);
    return admit(given, context);
  };
  // Nobody is asked to approve what the policy refuses. It is judged again afterwards, as links may have changed.
  const path = context.isRefused || context.problems.length > 0 ? undefined : admitted();
  return {
    preview: () => ({
      ...(previewRequest(plan, input, context, (shown) => renderRequest(plan, shown, context.secrets)) as object),
      save_to: path,
    }),
    async run() {
      const keepsEncoding = request.headers["accept-encoding"]?.toLowerCase() === "identity";
      const download = new Download(plan, given, admitted(), context, keepsEncoding);
      const exchange = new Exchange(plan, input, context);
      // The tool's own headers stay behind when a redirect leaves the origin.
      if (keepsEncoding) exchange.defaultHeaders = { ...exchange.defaultHeaders, "accept-encoding": "identity" };
      const saving = exchange.perform(target.base64 ? request : { ...request, take: download.take }, (reply) =>
        download.finish(reply),
      );
      // A stop is reported only once the unfinished file is gone.
      const cleanUpFirst = () => context.host.calls.holdUntil(download.cleanUp().catch(() => {}));
      context.control.onStop(cleanUpFirst);
      return saving.finally(() => download.cleanUp());
    },
  };
}
