import ipaddr from "ipaddr.js";
import { isUnderDomain } from "../core/domains.js";
import { ToolFailure } from "../core/failure.js";

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR("2000::/3");
const NAT64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

/** `public`, or the kind of address that it is instead, such as `loopback`. What is not known to be public is not. */
export function classifyAddress(text: string): string {
  if (!ipaddr.isValid(text)) return "invalid";
  const address = ipaddr.process(text);
  if (address instanceof ipaddr.IPv6) {
    // On an IPv6-only network, every IPv4 host is reached this way.
    if (address.match(NAT64)) return classifyAddress(address.toByteArray().slice(12).join("."));
    if (address.range() === "unicast" && !address.match(GLOBAL_UNICAST)) return "reserved";
  }
  const range = address.range();
  const names: Record<string, string> = {
    unicast: "public",
    linkLocal: "link-local",
    uniqueLocal: "private",
    carrierGradeNat: "private",
  };
  return names[range] ?? (range === "loopback" || range === "private" ? range : "reserved");
}

/** The addresses that a URL's host stands for without asking DNS. */
export function literalAddresses(hostname: string): string[] | undefined {
  const bare = hostname.replace(/^\[|\]$/g, "");
  return ipaddr.isValid(bare) ? [bare] : isUnderDomain(hostname, "localhost") ? ["127.0.0.1"] : undefined;
}

export function refusalOf(hostname: string, addresses: readonly string[]): ToolFailure | undefined {
  const kind = addresses.map(classifyAddress).find((found) => found !== "public");
  const rule = "A host from an argument or a redirect must be public, unless policy.web.allow_private_hosts is set.";
  return kind === undefined ? undefined : new ToolFailure("blocked", `${hostname} is a ${kind} address. ${rule}`);
}

export const areAllPrivate = (addresses: readonly string[]) =>
  addresses.length > 0 && addresses.every((address) => classifyAddress(address) !== "public");
