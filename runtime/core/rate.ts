/** A rate as whole requests in a window: half a request a second is one in two seconds. */
export function rateOf(perWindow: number, windowMs: number): { requests: number; windowMs: number } {
  const requests = Math.max(1, Math.floor(perWindow));
  return { requests, windowMs: (windowMs * requests) / perWindow };
}
