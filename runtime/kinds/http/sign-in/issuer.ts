// Requests to an authorization server. They pass the layers of any token request: the policy, retries, the trace and `tls`.
import type { CallControl } from "../../../call/call-control.js";
import { traced } from "../../../context/trace.js";
import { ToolFailure } from "../../../core/failure.js";
import type { Fields } from "../../../core/json/value.js";
import { summarizeBody } from "../../../result/error-body.js";
import type { IssuedToken } from "../../../tokens/token-line.js";
import { fieldsIn, type Grant, readToken, tokenRequest } from "../auth/token-request.js";
import { sendTokenRequest } from "../layers/chain.js";
import type { HttpCall } from "../layers/layer.js";
import type { HttpReply, HttpRequest } from "../message.js";
import { MOST_ERROR_BYTES } from "../send.js";

export interface Answer extends IssuedToken {
  failure?: ToolFailure | undefined;
  /** The protocol's word for a refusal, such as `invalid_grant`. */
  refusal?: string | undefined;
}

const isPassing = (status: number) => status >= 500 || status === 429;

export function send(request: HttpRequest, call: HttpCall, control: CallControl): Promise<HttpReply> {
  call.context.secrets.remember(request.headers.authorization?.slice("Basic ".length));
  return sendTokenRequest(request, { ...call, control, maxBytes: MOST_ERROR_BYTES }).catch((thrown: unknown) => {
    if (!(thrown instanceof ToolFailure) || thrown.code !== "network_error") throw thrown;
    throw thrown.with({ message: `The sign-in server cannot be reached. ${thrown.message}` });
  });
}

/** Only the error fields are shown: the rest may hold a token that is not yet known to be secret. */
export function issuerFailure({ status, request }: HttpReply, { error, error_description }: Fields): ToolFailure {
  const detail = error ? `: ${summarizeBody({ error, error_description })}` : ", with nothing that can be used.";
  return new ToolFailure(
    status === 429 ? "rate_limited" : status >= 400 ? "http_error" : "invalid_response",
    `The sign-in server ${request.origin} answered HTTP ${status}${detail}`,
    { retryable: isPassing(status) },
  );
}

/** `fields` name the grant and what is spent on it. The scopes were settled when the user consented. */
export function requestToken(
  grant: Grant,
  fields: Record<string, string>,
  call: HttpCall,
  control: CallControl,
): Promise<Answer> {
  const { context } = call;
  const request = tokenRequest({ ...grant, scope: "", params: [...grant.params, ...Object.entries(fields)] });
  const exchange = async (): Promise<Answer> => {
    const reply = await send({ ...request, isRepeatable: false }, call, control);
    const issued = await readToken(reply);
    for (const token of [issued.accessToken, issued.refreshToken]) context.secrets.remember(token);
    if (!issued.failure) return issued;
    const said = await fieldsIn(reply);
    // Some servers refuse with a 200. One that is failing may say anything.
    const refusal = typeof said.error === "string" && reply.status < 500 ? said.error : undefined;
    return { ...issued, refusal, failure: issuerFailure(reply, said) };
  };
  return context.host.onTrace
    ? traced(context, { type: "token", name: "oauth2" }, exchange, ({ failure }) =>
        failure ? { error: failure.code } : {},
      )
    : exchange();
}
