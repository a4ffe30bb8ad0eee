import { isLoopback } from "../hosts.js";

export const ADDRESS_FORM = "an https:// URL with no query, fragment or password (http:// only on loopback)";

/** Keys and tokens must not cross a network in the clear. */
export const isSecure = ({ protocol, href }: URL) =>
  protocol === "https:" || (protocol === "http:" && isLoopback(href));

/** Whether it can name an issuer or a protected server. */
export function isOAuthAddress(value: unknown): boolean {
  if (typeof value !== "string" || /[\s?#"\\]/.test(value) || !URL.canParse(value)) return false;
  const url = new URL(value);
  return isSecure(url) && !url.username && !url.password;
}

export const withoutEndSlash = (text: string) => text.replace(/\/$/, "");
