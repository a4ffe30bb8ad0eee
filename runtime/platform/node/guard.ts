// Keeps a host that the author did not fix away from the machine itself and its networks.
import { isIP, type LookupFunction } from "node:net";
import { isUnderDomain } from "../../core/domains.js";
import { messageOf, ToolFailure } from "../../core/failure.js";
import { classifyAddress } from "./addresses.js";
import type { Transport } from "./transport.js";

/** The addresses that a host stands for without asking DNS. */
function literalAddresses(hostname: string): string[] | undefined {
  const bare = hostname.replace(/^\[|\]$/g, "");
  return isIP(bare) ? [bare] : isUnderDomain(hostname, "localhost") ? ["127.0.0.1"] : undefined;
}

function refusalOf(hostname: string, addresses: readonly string[]): ToolFailure | undefined {
  const kind = addresses.map(classifyAddress).find((found) => found !== "public");
  const rule = "A host from an argument or a redirect must be public, unless policy.web.allow_private_hosts is set.";
  return kind === undefined ? undefined : new ToolFailure("blocked", `${hostname} is a ${kind} address. ${rule}`);
}

/** Judges the very addresses that are dialled, so a name cannot answer one way when checked and another when used. */
export function guardedLookup(transport: Transport): LookupFunction {
  return (hostname, options, callback) => {
    const answer = (addresses: string[]) => {
      const refusal = refusalOf(hostname, addresses);
      const found = addresses.map((address) => ({ address, family: isIP(address) }));
      if (refusal) callback(new Error(refusal.message, { cause: refusal }), "");
      else if (options.all) callback(null, found);
      else callback(null, found[0]?.address ?? "", found[0]?.family);
    };
    transport.resolveHost(hostname).then(answer, (error) => callback(error, ""));
  };
}

/** What the connector will not see: an address written out, or a host that a proxy or another dispatcher dials. */
export async function checkBeforeDialling(hostname: string, transport: Transport): Promise<void> {
  const unknowable = (thrown: unknown) => {
    throw new ToolFailure(
      "blocked",
      `${hostname} could not be looked up, so it is not known to be public: ${messageOf(thrown)}.`,
    );
  };
  const addresses =
    literalAddresses(hostname) ??
    (transport.dialsDirectly() ? [] : await transport.resolveHost(hostname).catch(unknowable));
  const refusal = refusalOf(hostname, addresses);
  if (refusal) throw refusal;
}

export async function isPrivateOrigin(origin: string, transport: Transport): Promise<boolean> {
  const { hostname } = new URL(origin);
  const addresses = literalAddresses(hostname) ?? (await transport.resolveHost(hostname).catch(() => []));
  return addresses.length > 0 && addresses.every((address) => classifyAddress(address) !== "public");
}
