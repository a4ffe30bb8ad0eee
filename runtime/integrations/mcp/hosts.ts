import { isIP } from "node:net";

export const bracketed = (host: string) => (isIP(host) === 6 ? `[${host}]` : host);

export const hostnameOf = (url: string) => (URL.canParse(url) ? new URL(url).hostname : "");
export const nameIn = (host: string) => hostnameOf(host.includes("://") ? host : `http://${bracketed(host)}`);

export function isLoopback(host: string): boolean {
  const name = nameIn(host);
  return name === "localhost" || name === "[::1]" || (isIP(name) === 4 && name.startsWith("127."));
}
