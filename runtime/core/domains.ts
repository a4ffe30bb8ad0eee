/** A host as a URL holds it, less a final dot. `*.` or `.` before it changes nothing: domains cover their subdomains. */
export function canonicalDomain(text: string): string | undefined {
  const bare = text.trim().replace(/^\*?\./, "");
  const host = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(bare) ? `[${bare}]` : bare;
  if (/[/@?#*\s]|:\d*$/.test(host) || !URL.canParse(`http://${host}`)) return undefined;
  return new URL(`http://${host}`).hostname.replace(/\.+$/, "");
}

export function isUnderDomain(hostname: string, domain: string): boolean {
  const host = hostname.replace(/\.+$/, "");
  return host === domain || host.endsWith(`.${domain}`);
}
