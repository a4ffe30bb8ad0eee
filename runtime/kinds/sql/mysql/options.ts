// The driver would take any of its options from the address, those that exact values and read-only rest on included.
import { unescape as percentDecoded } from "node:querystring";
import type { ConnectionOptions } from "mysql2";
import { MYSQL_TLS_SETTING } from "../address-fault.js";
import type { Target } from "../engine/connection.js";

const OFF = /^(?:false|0|disabled?)$/i;

const isLoopback = (host: string) => /^(?:localhost|127(?:\.\d+){3}|::1)$/.test(host);

export function optionsOf({ address, tls }: Target): ConnectionOptions {
  const url = new URL(address.replace("@/", "@localhost/"));
  const settings = url.searchParams;
  const host = url.hostname.replace(/^\[|\]$/g, "") || "localhost";
  const wantsTls = tls || [...settings].some(([name, value]) => MYSQL_TLS_SETTING.test(name) && !OFF.test(value));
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
