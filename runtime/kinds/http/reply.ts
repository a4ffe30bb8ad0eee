import type { CallContext } from "../../context/call-context.js";
import { ToolFailure } from "../../core/failure.js";
import { isRecord } from "../../core/json/value.js";
import { LIMITS } from "../../core/limits.js";
import { andThen, type Soon } from "../../core/soon.js";
import type { HttpPlan, OutputPlan } from "../../plan/project.js";
import { readBody } from "../../readers/body.js";
import { jsonOrText } from "../../readers/decode.js";
import { decompress } from "../../readers/decompress.js";
import { summarizeBody } from "../../result/error-body.js";
import { type HttpReply, headerOf, type ReadReply } from "./message.js";

/** Errors beside some data are a partial result, which the transform may still use. */
function checkGraphql(body: unknown, { tool }: CallContext): void {
  if (!isRecord(body) || !Array.isArray(body.errors) || body.errors.length === 0) return;
  if (isRecord(body.data) && Object.values(body.data).some((value) => value !== null)) return;
  const messages = body.errors.map((error) => summarizeBody(isRecord(error) ? (error.message ?? error) : error));
  throw new ToolFailure("api_error", `${tool.name} failed: ${messages.join("; ")}`);
}

type Format = OutputPlan["format"];

function readAs(format: Format, plan: HttpPlan, reply: HttpReply, context: CallContext): Soon<ReadReply> {
  const { status, headers, request } = reply;
  const encoding = reply.body.length > 0 ? headerOf(reply, "content-encoding") : undefined;
  const bytes = encoding ? decompress(reply.body, encoding, plan.maxResponseBytes ?? LIMITS.responseBytes) : reply.body;
  const contentType = headerOf(reply, "content-type") ?? "";
  return andThen(bytes, (plain) =>
    andThen(readBody(plain, contentType, format, request.origin + request.path, context), (body) => ({
      body,
      status,
      headers,
      size: plain.length,
    })),
  );
}

/** The formats that the body of an error may be in too. Read as a table, "Not found" would be a header with no rows. */
const OF_ERRORS_TOO: readonly Format[] = [undefined, "json", "text", "xml", "html", "binary"];

/** Any reply, as expressions see it. A body that is not in the tool's format is JSON if it parses, and else text. */
export async function readAnyReply(plan: HttpPlan, reply: HttpReply, context: CallContext): Promise<ReadReply> {
  const format = plan.output?.format;
  try {
    if (reply.status < 300 || (OF_ERRORS_TOO.includes(format) && !plan.download)) {
      reply.read ??= await readAs(format, plan, reply, context);
      return reply.read;
    }
  } catch (thrown) {
    if (!(thrown instanceof ToolFailure && thrown.code === "invalid_response")) throw thrown;
  }
  const read = await readAs("text", plan, reply, context);
  return { ...read, body: typeof read.body === "string" ? jsonOrText(read.body) : null };
}

/** A reply that is successful, or whose status the tool accepts, as expressions see it. */
export function readReply(plan: HttpPlan, reply: HttpReply, context: CallContext): Soon<ReadReply> {
  if (reply.status >= 300) return readAnyReply(plan, reply, context);
  const read = reply.read ?? readAs(plan.output?.format, plan, reply, context);
  if (!plan.graphql || plan.output?.errorWhen) return read;
  return andThen(read, (subject) => {
    checkGraphql(subject.body, context);
    return subject;
  });
}
