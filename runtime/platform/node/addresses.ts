import ipaddr from "ipaddr.js";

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
