import { andThen } from "../../../core/soon.js";
import { sendOnce } from "../send.js";
import { connection } from "./connection.js";
import { guard } from "./guard.js";
import { compose, type Layer, type Send } from "./layer.js";
import { limits } from "./limits.js";
import { observer } from "./observer.js";
import { redirects } from "./redirects.js";
import { retries } from "./retries.js";
import { signature } from "./signature.js";
import { throttling } from "./throttling.js";
import { tokenAuth } from "./token.js";
import { tracing } from "./tracing.js";

const dial: Send = (request, call) =>
  Promise.resolve(
    andThen(call.services.transport.dispatcher(request.isGuarded, request.connection), (dispatcher) =>
      sendOnce(dispatcher, request, call),
    ),
  );

/** What a tool accepts of its own replies is no answer to a request for a token. */
const acceptingNoError: Layer = (next) => (request, call) => next(request, { ...call, acceptedStatuses: undefined });

export const sendTokenRequest = compose([acceptingNoError, guard, retries, tracing, connection], dial);

/** Sends one of a tool's requests. */
export const sendRequest = compose(
  [
    redirects,
    retries,
    tokenAuth(sendTokenRequest),
    throttling,
    guard,
    limits,
    signature,
    observer,
    tracing,
    connection,
  ],
  dial,
);
