// What bubblewrap shows of the machine, read-only, besides the allowed paths.

import { realpathSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { isWithin, namesIn } from "../local/path-policy.js";
import { orElse } from "../local/process-identity.js";
import type { LocalSettings } from "../local/settings.js";
import type { MadeFile } from "./launch.js";

export const PROGRAM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
/** What programs need of /etc in order to work. The rest of it stays out. */
const SETTINGS = [
  "alternatives",
  "ld.so.cache",
  "ld.so.conf",
  "ld.so.conf.d",
  "localtime",
  "timezone",
  "passwd",
  "group",
  "nsswitch.conf",
  "services",
  "protocols",
  "mime.types",
  "os-release",
  "fonts",
  "matplotlibrc",
];
const NETWORK_SETTINGS = [
  "resolv.conf",
  "hosts",
  "ssl/certs",
  "ssl/openssl.cnf",
  "ca-certificates",
  "pki/tls/certs",
  "pki/ca-trust",
];
const NODE_COMPANIONS = ["npm", "npx", "corepack"];

/** Debian keeps part of each Java in /etc. Its `management` folder can hold passwords. */
function javaSettings(): string[] {
  return namesIn("/etc")
    .filter((name) => /^java-\d+-openjdk$/.test(name))
    .flatMap((java) => namesIn(`/etc/${java}`).flatMap((name) => (name === "management" ? [] : `${java}/${name}`)));
}

/** Node is often installed under a home folder, with links beside it into the packages that come with it. */
export function nodeLinks(): { link: string; target: string; folder: string }[] {
  if (process.execPath.startsWith("/usr/")) return [];
  const bin = dirname(process.execPath);
  return NODE_COMPANIONS.flatMap((name) => {
    const [link, folder] = [join(bin, name), join(bin, "../lib/node_modules", name.replace("npx", "npm"))];
    const target = orElse(() => realpathSync(link), "");
    return isWithin(target, folder) ? { link, target, folder } : [];
  });
}

export function systemPaths({ network }: LocalSettings): string[] {
  const settings = [...SETTINGS, ...javaSettings(), ...(network ? NETWORK_SETTINGS : [])].map((name) => `/etc/${name}`);
  // Deno puts flags of its own after its path, in the arguments of any program.
  const node = process.execPath.startsWith("/usr/") || process.versions.deno ? [] : [process.execPath];
  return [...new Set([...PROGRAM_FOLDERS, ...settings, ...node, ...nodeLinks().map(({ folder }) => folder)])];
}

/** With no network a sandbox still has a loopback of its own, which programs find by these names. */
export function hostsFile({ network }: LocalSettings): MadeFile[] {
  return network ? [] : [{ path: "/etc/hosts", content: `127.0.0.1 localhost ${hostname()}\n::1 localhost\n` }];
}
