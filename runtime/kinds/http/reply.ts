import type { CallContext } from "../../context/call-context.js";
import { ToolFailure } from "../../core/failure.js";
import { isRecord } from "../../core/json/value.js";
import { LIMITS } from "../../core/limits.js";
import { andThen, type Soon } from "../../core/soon.js";
import type { Subject } from "../../jsonata/evaluate.js";
import type { HttpPlan } from "../../plan/project.js";
import { readBody } from "../../readers/body.js";
import { decompress } from "../../readers/decompress.js";
import { summarizeBody } from "../../result/error-body.js";
import { type HttpReply, headerOf } from "./message.js";

/** Errors beside some data are a partial result, which the transform may still use. */
export function checkGraphql(body: unknown, { tool }: CallContext): void {
  if (!isRecord(body) || !Array.isArray(body.errors) || body.errors.length === 0) return;
  if (isRecord(body.data) && Object.values(body.data).some((value) => value !== null)) return;
  const messages = body.errors.map((error) => summarizeBody(isRecord(error) ? (error.message ?? error) : error));
  throw new ToolFailure("api_error", `${tool.name} failed: ${messages.join("; ")}`);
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
