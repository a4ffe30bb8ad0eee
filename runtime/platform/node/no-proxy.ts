import { BlockList, isIP } from "node:net";
import { canonicalDomain, isUnderDomain } from "../../core/domains.js";

type Rule = (host: string, port: number) => boolean;

const unbracketed = (host: string) => host.replace(/^\[(.*)\]$/, "$1");

/** A range covers addresses that are written out. Names are not looked up to see whether they fall in it. */
function rangeRule(network: string, bits: string): Rule | undefined {
  const version = isIP(network);
  if (!version || !/^\d+$/.test(bits) || Number(bits) > (version === 4 ? 32 : 128)) return undefined;
  const family = version === 4 ? "ipv4" : "ipv6";
  const range = new BlockList();
  range.addSubnet(network, Number(bits), family);
  return (host) => isIP(unbracketed(host)) === version && range.check(unbracketed(host), family);
}

function hostRule(entry: string): Rule | undefined {
  // The last group of a bare IPv6 address is not a port.
  const [, name = entry, onlyPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  const domain = canonicalDomain(name);
  if (!domain) return undefined;
  return (host, port) => isUnderDomain(host, domain) && (onlyPort === undefined || Number(onlyPort) === port);
}

/** Gives the test of whether an origin goes without the proxy. As in curl, an entry that makes no sense is skipped. */
export function readNoProxy(list: string): (origin: URL) => boolean {
  if (list.trim() === "*") return () => true;
  const rules = list.split(/[,\s]+/).flatMap((entry) => {
    const [network = "", bits] = entry.split(/\/(.*)/);
    return (bits === undefined ? hostRule(entry) : rangeRule(unbracketed(network), bits)) ?? [];
  });
  return ({ protocol, hostname, port }) =>
    rules.some((rule) => rule(hostname, Number(port || (protocol === "https:" ? 443 : 80))));
}
