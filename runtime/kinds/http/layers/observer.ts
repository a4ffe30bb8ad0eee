import type { Layer } from "./layer.js";

export const observer: Layer = (next) => (request, call) => {
  const observe = call.context.notes.onLoginReply ?? call.services.observe;
  if (!observe) return next(request, call);
  return next(request, call).then((reply) => {
    observe(reply);
    return reply;
  });
};
