import { loadConnection } from "../connection/load.js";
import type { HttpCall, Layer } from "./layer.js";

/** Applies the tool's `tls` and `socket`. */
export const connection: Layer = (next) => (request, call) =>
  call.plan.tls || call.plan.socket
    ? loadConnection(call.context.host).then(({ sendWithSettings }) =>
        sendWithSettings(request, call, (ready) => next(ready, call)),
      )
    : next(request, call);

export const connectionIdentity = async ({ plan, context }: HttpCall): Promise<string> =>
  (await loadConnection(context.host)).identityOf(plan, context);
