import { andThen } from "../../../core/soon.js";
import { sendOnce } from "../send.js";
import { guard } from "./guard.js";
import { compose, type Send } from "./layer.js";
import { limits } from "./limits.js";
import { oauth } from "./oauth.js";
import { observer } from "./observer.js";
import { redirects } from "./redirects.js";
import { retries } from "./retries.js";
import { signature } from "./signature.js";

const dial: Send = (request, call) =>
  Promise.resolve(
    andThen(call.services.transport.dispatcher(request.isGuarded), (dispatcher) => sendOnce(dispatcher, request, call)),
  );

const sendTokenRequest = compose([guard, retries], dial);

/** Sends one of a tool's requests. */
export const sendRequest = compose(
  [redirects, retries, oauth(sendTokenRequest), guard, limits, signature, observer],
  dial,
);
