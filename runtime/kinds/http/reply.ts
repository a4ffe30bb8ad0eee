import type { CallContext } from "../../context/call-context.js";
import { asFailure, ToolFailure } from "../../core/failure.js";
import { isRecord } from "../../core/json/value.js";
import { LIMITS } from "../../core/limits.js";
import { andThen, type Soon } from "../../core/soon.js";
import type { Subject } from "../../jsonata/evaluate.js";
import type { HttpPlan, OutputPlan } from "../../plan/project.js";
import { decodeBody, decodeMarkup, decodeText, jsonOrText, markupOf, mimeTypeOf } from "../../readers/decode.js";
import { decompress } from "../../readers/decompress.js";
import { summarizeBody } from "../../result/error-body.js";
import { type HttpReply, headerOf } from "./message.js";
import { Services } from "./services.js";

/** In a worker, under the limits of a transform: on some pages the readers take time out of all proportion. */
async function readMarkup(
  markup: "xml" | "html",
  text: string,
  address: string,
  { host, control }: CallContext,
): Promise<unknown> {
  try {
    const job = {
      source: markup,
      json: JSON.stringify([text, address]),
      asList: false,
    };
    return JSON.parse((await Services.of(host).markupReaders.run(job, control)) ?? "null");
  } catch (thrown) {
    throw asFailure(thrown, "invalid_response", `The reply could not be read as ${markup.toUpperCase()}`);
  }
}

/** Errors beside some data are a partial result, which the transform may still use. */
function checkGraphql(body: unknown, { tool }: CallContext): void {
  if (!isRecord(body) || !Array.isArray(body.errors) || body.errors.length === 0) return;
  if (isRecord(body.data) && Object.values(body.data).some((value) => value !== null)) return;
  const messages = body.errors.map((error) => summarizeBody(isRecord(error) ? (error.message ?? error) : error));
  throw new ToolFailure("api_error", `${tool.name} failed: ${messages.join("; ")}`);
}

/** The value of a body. `address` is what links in a page are relative to. */
export function readBody(
  bytes: Buffer,
  contentType: string,
  format: OutputPlan["format"],
  address: string,
  context: CallContext,
): Soon<unknown> {
  const markup = bytes.length > 0 ? markupOf(contentType, format) : undefined;
  if (!markup) return decodeBody(bytes, contentType, format);
  // Many servers label whatever they send as HTML.
  if (format !== "xml" && /^\s*[[{"]/.test(decodeText(bytes.subarray(0, 256), contentType))) {
    const text = decodeText(bytes, contentType);
    const value = jsonOrText(text);
    if (value !== text) return value;
  }
  // A tool that reads pages also meets plain text, JSON and images, which are not HTML whatever it states.
  const isOtherKind =
    markup === "html" &&
    !/^$|html|xml|octet-stream/.test(mimeTypeOf(contentType)) &&
    !/^\s*</.test(bytes.toString("utf8", 0, 100));
  return isOtherKind
    ? decodeBody(bytes, contentType, undefined)
    : readMarkup(markup, decodeMarkup(bytes, contentType), address.replace(/\?.*/s, ""), context);
}

export interface ReadReply extends Subject {
  /** In bytes, decompressed. */
  size: number;
}

/** A successful reply, as expressions see it. */
export function readReply(plan: HttpPlan, reply: HttpReply, context: CallContext): Soon<ReadReply> {
  const { status, headers, request } = reply;
  const encoding = reply.body.length > 0 ? headerOf(reply, "content-encoding") : undefined;
  const bytes = encoding ? decompress(reply.body, encoding, plan.maxResponseBytes ?? LIMITS.responseBytes) : reply.body;
  const contentType = headerOf(reply, "content-type") ?? "";
  return andThen(bytes, (plain) =>
    andThen(readBody(plain, contentType, plan.output?.format, request.origin + request.path, context), (body) => {
      if (plan.graphql && !plan.output?.errorWhen) checkGraphql(body, context);
      return { body, status, headers, size: plain.length };
    }),
  );
}
