import type { Layer } from "./layer.js";

export const observer: Layer = (next) => (request, call) => {
  const { observe } = call.services;
  if (!observe) return next(request, call);
  return next(request, call).then((reply) => {
    observe(reply);
    return reply;
  });
};
