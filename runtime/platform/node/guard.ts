// Keeps a host that the author did not fix away from the machine itself and its networks.
import { isIP, type LookupFunction } from "node:net";
import { messageOf, ToolFailure } from "../../core/failure.js";
import { areAllPrivate, literalAddresses, refusalOf } from "../addresses.js";

type Resolve = (hostname: string) => Promise<string[]>;

/** Judges the very addresses that are dialled, so a name cannot answer one way when checked and another when used. */
export function guardedLookup(resolveHost: Resolve): LookupFunction {
  return (hostname, options, callback) => {
    const answer = (addresses: string[]) => {
      const refusal = refusalOf(hostname, addresses);
      const found = addresses.map((address) => ({ address, family: isIP(address) }));
      if (refusal) callback(new Error(refusal.message, { cause: refusal }), "");
      else if (options.all) callback(null, found);
      else callback(null, found[0]?.address ?? "", found[0]?.family);
    };
    resolveHost(hostname).then(answer, (error) => callback(error, ""));
  };
}

/** What the connector will not see: an address written out, or a host that a proxy or another dispatcher dials. */
export async function checkBeforeDialling(
  hostname: string,
  dialsDirectly: boolean,
  resolveHost: Resolve,
): Promise<void> {
  const unknowable = (thrown: unknown) => {
    throw new ToolFailure(
      "blocked",
      `${hostname} could not be looked up, so it is not known to be public: ${messageOf(thrown)}.`,
    );
  };
  const addresses = literalAddresses(hostname) ?? (dialsDirectly ? [] : await resolveHost(hostname).catch(unknowable));
  const refusal = refusalOf(hostname, addresses);
  if (refusal) throw refusal;
}

export async function isPrivateHost(hostname: string, resolveHost: Resolve): Promise<boolean> {
  return areAllPrivate(literalAddresses(hostname) ?? (await resolveHost(hostname).catch(() => [])));
}
