import { randomUUID } from "node:crypto";
import type { Dispatcher } from "undici";
import type { CallControl } from "../../call/call-control.js";
import type { Write } from "../../call/writes.js";
import type { Tool } from "../../catalog/tool.js";
import type { CallContext } from "../../context/call-context.js";
import { ToolFailure } from "../../core/failure.js";
import { LIMITS } from "../../core/limits.js";
import { andThen, type Soon } from "../../core/soon.js";
import type { OAuthPlan } from "../../plan/http.js";
import type { HttpPlan } from "../../plan/project.js";
import type { RenderInput } from "../../templates/template.js";
import type { TokenNeed } from "./auth/renewal.js";
import { renderGrant } from "./auth/token-request.js";
import { type HttpReply, type HttpRequest, isSafeMethod, isWriteMethod } from "./message.js";
import { followRedirects } from "./redirects.js";
import { sendWithRetries } from "./retry.js";
import { MOST_ERROR_BYTES, type Sending, sendOnce } from "./send.js";
import { Services } from "./services.js";
import { statusFailure } from "./status-error.js";

/** Gives a request as it should leave after a wait. */
type Refresh = () => Promise<HttpRequest>;

/** A tool whose requests are all reads by their method, and that is not read-only, has been declared a write. */
function isWrite(request: HttpRequest, { readOnly, executions }: Tool): boolean {
  if (readOnly) return false;
  return !isSafeMethod(request) || executions.every((plan) => plan.type === "http" && isSafeMethod(plan));
}

/** Some APIs answer 200 to everything, and say in the body whether they did it. */
function judgeByBody(write: Write, { code }: ToolFailure, { graphql, output }: HttpPlan): void {
  const isUnread = code === "invalid_response" || code === "response_too_large";
  if (code === "api_error") write.refused();
  else if (isUnread && (graphql || output?.errorWhen)) write.unclear("Only the reply's body could tell, but:");
}

/** One call's requests: redirects(retries(oauth(limits(guard(send))))). */
export class Exchange implements Sending {
  readonly control: CallControl;
  readonly maxBytes: number;
  readonly defaultHeaders: Record<string, string>;
  readonly #services: Services;

  constructor(
    readonly plan: HttpPlan,
    readonly input: RenderInput,
    readonly context: CallContext,
  ) {
    this.#services = Services.of(context.host);
    this.control = context.control;
    this.maxBytes = plan.maxResponseBytes ?? LIMITS.responseBytes;
    this.defaultHeaders = this.#services.policy.defaultHeaders(plan.output?.format);
  }

  #sendGuarded(request: HttpRequest, refresh?: Refresh): Promise<HttpReply> {
    const { transport } = this.context.host;
    const { policy } = this.#services;
    const opening =
      policy.isEmpty && !request.untrusted
        ? transport.dispatcher()
        : policy.admit(request, transport).then((guarded) => transport.dispatcher(guarded));
    const isLimited = this.plan.rateLimit !== undefined || policy.limiter !== undefined;
    return Promise.resolve(
      andThen(opening, (dispatcher) =>
        isLimited ? this.#sendInTurn(dispatcher, request, refresh) : sendOnce(dispatcher, request, this),
      ),
    );
  }

  async #sendInTurn(dispatcher: Dispatcher, request: HttpRequest, refresh?: Refresh): Promise<HttpReply> {
    const { policy } = this.#services;
    const limiter = this.plan.rateLimit && !request.foreign ? this.#services.limiter(this.plan.rateLimit) : undefined;
    await limiter?.acquire(this.control);
    try {
      await policy.limiter?.acquire(this.control);
      policy.limiter?.release();
      return await sendOnce(dispatcher, refresh ? await refresh() : request, this);
    } finally {
      limiter?.release();
    }
  }

  readonly #fetchToken = async (
    request: HttpRequest,
    control: CallControl,
    isRepeatable: boolean,
  ): Promise<HttpReply> => {
    const { transport } = this.context.host;
    await this.#services.policy.admit(request, transport);
    const dispatcher = await transport.dispatcher();
    const sending = { control, maxBytes: MOST_ERROR_BYTES, defaultHeaders: this.defaultHeaders };
    const reply = await sendWithRetries((next) => sendOnce(dispatcher, next, sending), request, {
      plan: this.plan.retry,
      control,
      isRepeatable,
    });
    if (reply.status >= 400) throw await statusFailure(reply);
    return reply;
  };

  /** A 401 means that nothing was done, so even a write may go again with a new token. */
  async #sendWithToken(request: HttpRequest, auth: OAuthPlan): Promise<HttpReply> {
    const { tokens } = this.#services;
    const need = this.#needOf(auth);
    let token = "";
    const authorized = async (rejected?: string) => {
      token = await tokens.obtain(need, this.#fetchToken, rejected);
      return { ...request, headers: { ...request.headers, authorization: `Bearer ${token}` } };
    };
    // A token may expire while its request waits under a rate limit, so it is read again afterwards.
    let reply = await this.#sendGuarded(await authorized(), authorized);
    if (reply.status === 401) reply = await this.#sendGuarded(await authorized(token), authorized);
    if (reply.status === 403) await tokens.distrust(need, token);
    return reply;
  }

  #needOf(plan: OAuthPlan): TokenNeed {
    return { plan, grant: renderGrant(plan, this.input), context: this.context, store: this.#services.tokenStore };
  }

  /** What stays the same of a refresh token while it is replaced. Undefined if the tool has none. */
  async tokenLine(): Promise<string | undefined> {
    const { auth } = this.plan;
    if (auth?.type !== "oauth2" || !auth.refreshToken) return undefined;
    const need = this.#needOf(auth);
    return need.grant.refreshToken ? this.#services.tokens.identify(need) : undefined;
  }

  readonly #sendAuthorized = (request: HttpRequest): Promise<HttpReply> => {
    const { auth } = this.plan;
    const needsToken = auth?.type === "oauth2" && !request.foreign && !request.headers.authorization;
    return needsToken ? this.#sendWithToken(request, auth) : this.#sendGuarded(request);
  };

  readonly #sendRetried = (request: HttpRequest): Promise<HttpReply> => {
    const { retry } = this.plan;
    const { write, method, headers } = request;
    const isKeyed = retry?.idempotencyHeader !== undefined && Object.hasOwn(headers, retry.idempotencyHeader);
    const isRepeatable = !write || isKeyed || method === "PUT" || method === "DELETE";
    return sendWithRetries(this.#sendAuthorized, request, { plan: retry, control: this.control, isRepeatable });
  };

  /** Sends a request, with its retries and redirects. Throws unless it ends in a 2xx status. */
  async fetch(request: HttpRequest): Promise<HttpReply> {
    const reply = await followRedirects(this.#sendRetried, request, this.context);
    if (reply.status >= 300) throw await statusFailure(reply);
    return reply;
  }

  /** Fetches one of the tool's own requests, as a write if it is one, and reads the reply. */
  async perform<Value>(first: HttpRequest, read: (reply: HttpReply) => Soon<Value>): Promise<Value> {
    const { plan, context } = this;
    const write = isWrite(first, context.tool) ? context.writes.begin() : undefined;
    const key = isWriteMethod(first) ? plan.retry?.idempotencyHeader : undefined;
    const keyed = key ? { ...first, headers: { [key]: randomUUID(), ...first.headers } } : first;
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
