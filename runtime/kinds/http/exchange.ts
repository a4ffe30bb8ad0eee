import type { CallControl } from "../../call/call-control.js";
import type { Write } from "../../call/writes.js";
import type { Tool } from "../../catalog/tool.js";
import type { CallContext } from "../../context/call-context.js";
import { ToolFailure } from "../../core/failure.js";
import { LIMITS } from "../../core/limits.js";
import type { Soon } from "../../core/soon.js";
import type { HttpPlan } from "../../plan/project.js";
import type { RenderInput } from "../../templates/template.js";
import { sendRequest } from "./layers/chain.js";
import type { HttpCall } from "./layers/layer.js";
import { type HttpReply, type HttpRequest, isAccepted, isSafeMethod, isWriteMethod } from "./message.js";
import { SERVICES, type Services } from "./services.js";
import { statusFailure } from "./status-error.js";

/** A tool whose requests are all reads by their method, and that is not read-only, has been declared a write. */
function isWrite(request: HttpRequest, { readOnly, executions }: Tool): boolean {
  if (readOnly) return false;
  return (
    !isSafeMethod(request) ||
    executions.every((plan) => plan.type === "http" && isSafeMethod(plan) && !plan.download?.isOnlyWrite)
  );
}

/** Some APIs answer 200 to everything, and say in the body whether they did it. */
function judgeByBody(write: Write, { code }: ToolFailure, { graphql, output }: HttpPlan): void {
  const isUnread = code === "invalid_response" || code === "response_too_large";
  if (code === "api_error") write.refused();
  else if (isUnread && (graphql || output?.errorWhen)) write.unclear("Only the reply's body could tell, but:");
}

/** One call's requests. */
export class Exchange implements HttpCall {
  readonly control: CallControl;
  readonly maxBytes: number;
  defaultHeaders: Record<string, string>;
  readonly acceptedStatuses: readonly number[] | undefined;
  readonly services: Services;

  constructor(
    readonly plan: HttpPlan,
    readonly input: RenderInput,
    readonly context: CallContext,
  ) {
    this.services = context.host.resource(SERVICES);
    this.control = context.control;
    this.acceptedStatuses = plan.output?.acceptStatus;
    this.maxBytes = plan.maxResponseBytes ?? LIMITS.responseBytes;
    this.defaultHeaders = this.services.policy.defaultHeaders(plan.output?.format);
  }

  /** Sends a request, with its retries and redirects. Throws unless it ends in a 2xx or an accepted status. */
  async fetch(request: HttpRequest): Promise<HttpReply> {
    const reply = await sendRequest(request, this);
    if (reply.status >= 300 && !isAccepted(reply, this.acceptedStatuses))
      throw await statusFailure(reply, this.control.clock, this.plan);
    return reply;
  }

  /** Fetches one of the tool's own requests, as a write if it is one, and reads the reply. */
  async perform<Value>(first: HttpRequest, read: (reply: HttpReply) => Soon<Value>): Promise<Value> {
    const { plan, context } = this;
    // Logging in twice does no harm, whatever its method.
    const write = !context.notes.onLoginReply && isWrite(first, context.tool) ? context.writes.begin() : undefined;
    const key = isWriteMethod(first) ? plan.retry?.idempotencyHeader : undefined;
    const keyed = key ? { ...first, headers: { [key]: crypto.randomUUID(), ...first.headers } } : first;
    let reply: HttpReply | undefined;
    try {
      reply = await this.fetch(write ? { ...keyed, write } : keyed);
      const value = read(reply);
      return value instanceof Promise ? await value : value;
    } catch (thrown) {
      // After a redirect to a result, the reply is about a read.
      if (write?.fate === "applied" && thrown instanceof ToolFailure && (!reply || reply.request.write))
        judgeByBody(write, thrown, plan);
      throw thrown;
    }
  }
}
