import type { CallContext } from "../../context/call-context.js";
import { LIMITS } from "../../core/limits.js";
import type { Subject } from "../../jsonata/evaluate.js";
import type { HttpPlan } from "../../plan/project.js";
import { readBody } from "../../readers/body.js";
import { decodeText, jsonOrText } from "../../readers/decode.js";
import { decompress } from "../../readers/decompress.js";
import { type HttpReply, headerOf } from "./message.js";

/** A reply of any status, as a condition sees it. A refusal need not be in the tool's format. */
export async function subjectOfAny(plan: HttpPlan, reply: HttpReply, context: CallContext): Promise<Subject> {
  if (reply.read && reply.request.take) return reply.read;
  const { status, headers, request } = reply;
  const type = headerOf(reply, "content-type") ?? "";
  let body: unknown;
  try {
    const encoding = headerOf(reply, "content-encoding") ?? "";
    const bytes = await decompress(reply.body, encoding, plan.maxResponseBytes ?? LIMITS.responseBytes);
    body = jsonOrText(decodeText(bytes, type));
    if (typeof body === "string" && (plan.output?.format ?? (/xml/.test(type) && "xml")) === "xml")
      body = await readBody(bytes, type, "xml", request.origin + request.path, context);
  } catch {
    // The status and the headers can still be judged.
  }
  return { body, status, headers };
}
