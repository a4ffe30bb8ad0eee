import type { Layer } from "./layer.js";

/** Applies the web policy. */
export const guard: Layer = (next) => (request, call) => {
  const { policy, transport } = call.services;
  if (policy.isEmpty && !request.untrusted) return next(request, call);
  return policy.admit(request, transport).then((isGuarded) => next({ ...request, isGuarded }, call));
};
