// The settings of connections, for any kind that makes them.
import type { TlsPlan } from "../../../runtime/plan/tls.js";
import { canonicalPlan } from "../basis/canonical.js";
import type { Destination, Grant, Reach } from "./grant.js";

export function tlsGrants(
  tls: TlsPlan | undefined,
  part: "ca" | "cert",
  destinations: readonly Destination[],
): Grant[] {
  if (!tls?.[part]) return [];
  const [action, stated] =
    part === "ca" ? ["trust a private authority for", tls.ca] : ["show a client certificate to", [tls.cert, tls.key]];
  const detail = { id: canonicalPlan(stated), text: "other than before" };
  return destinations.map((to) => ({ action, to, keys: ["tls"], detail }));
}

export const tlsGuards = (tls: TlsPlan | undefined): NonNullable<Reach["guards"]> =>
  tls?.ca ? [['no longer checks certificates against its "tls.ca"', ["tls"]]] : [];
