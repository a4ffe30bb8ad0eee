// The driver would take any of its options from the address, those that exact values and read-only rest on included.
import { unescape as percentDecoded } from "node:querystring";
import type { ConnectionOptions } from "mysql2";
import { ToolFailure } from "../../../core/failure.js";
import type { Target } from "../engine/connection.js";

const TLS_SETTING = /^(?:ssl|tls|ssl[-_]?mode|sslaccept|useSSL)$/i;
const OFF = /^(?:false|0|disabled?)$/i;
/** These change nothing, as the session's text is always UTF-8 and its zone UTC. */
const IGNORED = /^(?:charset|timezone|connection_?limit)$/i;
const KNOWN = ["socket", "socketPath", "allowPublicKeyRetrieval", "user", "password"];

const isLoopback = (host: string) => /^(?:localhost|127(?:\.\d+){3}|::1)$/.test(host);

export function optionsOf({ address, tls }: Target): ConnectionOptions {
  const url = new URL(address.replace("@/", "@localhost/"));
  const settings = url.searchParams;
  const stray = [...settings.keys()].find(
    (name) => !KNOWN.includes(name) && !TLS_SETTING.test(name) && !IGNORED.test(name),
  );
  if (stray !== undefined) {
    const message = `The database address has the unknown setting "${stray}". It may have ssl, socket and allowPublicKeyRetrieval.`;
    throw new ToolFailure("unavailable", message);
  }
  const host = url.hostname.replace(/^\[|\]$/g, "") || "localhost";
  const wantsTls = tls || [...settings].some(([name, value]) => TLS_SETTING.test(name) && !OFF.test(value));
  const keyRetrieval = settings.get("allowPublicKeyRetrieval");
  return {
    host,
    port: Number(url.port) || undefined,
    socketPath: settings.get("socket") ?? settings.get("socketPath") ?? undefined,
    user: settings.get("user") ?? percentDecoded(url.username),
    password: settings.get("password") ?? percentDecoded(url.password),
    database: percentDecoded(url.pathname.slice(1)) || undefined,
    ssl: wantsTls ? { ...tls, verifyIdentity: true } : undefined,
    // Nobody stands between two ends on one machine to swap the key.
    allowPublicKeyRetrieval: keyRetrieval === null ? isLoopback(host) : !OFF.test(keyRetrieval),
    flags: ["-LOCAL_FILES"],
    rowsAsArray: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
    dateStrings: true,
    jsonStrings: true,
    trace: false,
  };
}
