import { basename } from "node:path";
import { fileURLToPath } from "node:url";

export const isRemote = (address: URL) => /^https?:$/.test(address.protocol);

/** An address without the parts that may hold a secret: its user, password, query and fragment. */
export function publicAddress(address: URL): string {
  return address.origin + address.pathname.replace(/;[^/]*/g, "");
}

export function describeAddress(address: URL): string {
  return isRemote(address) ? publicAddress(address) : basename(fileURLToPath(address));
}

/** The same for text that need not be a valid address. A fragment stays if it is a JSON pointer or an anchor. */
export function withoutSecrets(text: string): string {
  return text.replace(/\/\/[^/]*@/, "//").replace(/\?[^#]*|#[^/]*=.*/g, "");
}
