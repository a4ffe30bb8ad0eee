import type { Signer } from "../auth/sigv4-part.js";
import type { Layer } from "./layer.js";

/** Signs each try as it leaves, so that no wait can age its signature. */
export const signature: Layer = (next) => (request, call) => {
  const { auth } = call.plan;
  if (auth?.type !== "aws_sigv4" || request.foreign || request.headers.authorization) return next(request, call);
  return (call.context.host.part("sigv4") as Signer)()
    .then(({ signRequest }) => signRequest(request, auth, call.input, call.control.clock.date()))
    .then((signed) => next(signed, call));
};
