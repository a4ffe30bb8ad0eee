import { ToolFailure } from "../core/failure.js";
import { areAllPrivate, literalAddresses, refusalOf } from "./addresses.js";
import { fetchDispatcher } from "./fetch-dispatcher.js";
import type { Dispatcher, Transport, TransportSettings } from "./network.js";

/** `fetch` does not say where a name leads, so only an address that is written out can be judged. */
export function openTransport({ dispatcher, fetch: given, allowUncheckedHosts }: TransportSettings): Transport {
  const sender = (dispatcher as Dispatcher | undefined) ?? fetchDispatcher(given ?? ((url, init) => fetch(url, init)));
  return {
    dispatcher: () => sender,
    async requirePublic(hostname) {
      const addresses = literalAddresses(hostname);
      const refusal = addresses && refusalOf(hostname, addresses);
      if (refusal) throw refusal;
      if (addresses || allowUncheckedHosts) return;
      throw new ToolFailure(
        "blocked",
        `${hostname} comes from an argument or a redirect, and the web platform cannot check that its address is public. If this program cannot reach a private network, create the registry with allowUncheckedHosts: true.`,
      );
    },
    isPrivate: async (hostname) => areAllPrivate(literalAddresses(hostname) ?? []),
    close: async () => {},
  };
}
