import type { Environment } from "../../../runtime/core/api.js";
import { readVariable } from "../../../runtime/core/environment.js";
import { ADDRESS_FORM, isOAuthAddress } from "../../../runtime/integrations/mcp/oauth/addresses.js";
import { isRedisUrl, REDIS_URL_FORM } from "../../../runtime/tooling/index.js";
import type { RunOptions } from "../options.js";
import { UserError } from "../terminal.js";

export const REDIS_VARIABLE = "HERMES_REDIS_URL";

export interface ServeFlags extends RunOptions {
  http?: string;
  tokenEnv?: string[];
  issuer?: string;
  audience?: string;
  allowHost?: string[];
  maxBody?: string;
  redis?: string;
  watch?: boolean;
  search?: boolean;
  telemetry?: boolean;
  printConfig?: "hermes" | "claude" | "cursor" | "vscode";
}

export interface Address {
  host: string;
  port: number;
}

/** Gives nothing for stdio. */
export function readAddress({ http, tokenEnv, allowHost, maxBody, issuer, audience }: ServeFlags): Address | undefined {
  if (http === undefined) {
    const given = {
      "--token-env": tokenEnv,
      "--allow-host": allowHost,
      "--max-body": maxBody,
      "--issuer": issuer,
      "--audience": audience,
    };
    const stray = Object.entries(given).find(([, value]) => value !== undefined)?.[0];
    if (stray) throw new UserError(`${stray} applies only with --http.`, 2);
    return undefined;
  }
  const [, inBrackets, name, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d{1,5})$/i.exec(http) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw new UserError("--http takes a port or HOST:PORT, such as 8080, 0.0.0.0:8080 or [::1]:8080.", 2);
  return { host: inBrackets || name || "127.0.0.1", port: Number(port) };
}

export function checkIssuerFlags({ issuer, audience }: ServeFlags): void {
  if (issuer === undefined && audience === undefined) return;
  if (issuer === undefined) throw new UserError("--audience needs --issuer, the URL of the authorization server.", 2);
  if (audience === undefined)
    throw new UserError(
      "--issuer needs --audience, the URL by which clients reach this server, such as https://tools.example.com/mcp.",
      2,
    );
  for (const [flag, url] of [
    ["--issuer", issuer],
    ["--audience", audience],
  ])
    if (!isOAuthAddress(url)) throw new UserError(`${flag} must be ${ADDRESS_FORM}.`, 2);
}

export function readBodyLimit({ maxBody }: ServeFlags): number | undefined {
  if (maxBody === undefined) return undefined;
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) ?([KM]?)i?B?$/i.exec(maxBody) ?? [];
  const bytes = Math.ceil(Number(amount) * 1024 ** ["", "K", "M"].indexOf(unit.toUpperCase()));
  if (bytes > 0) return bytes;
  throw new UserError("--max-body takes a size, such as 512KB or 10MB.", 2);
}

/** The message does not repeat the URL, which may hold a password. */
export function readRedisUrl({ redis }: ServeFlags, env: Environment): string | undefined {
  const url = redis ?? readVariable(env, REDIS_VARIABLE);
  if (url === undefined || isRedisUrl(url)) return url;
  throw new UserError(`${redis === undefined ? REDIS_VARIABLE : "--redis"} must be ${REDIS_URL_FORM}.`, 2);
}
