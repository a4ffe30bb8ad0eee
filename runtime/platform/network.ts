// What the HTTP kind asks of a platform. A dispatcher has the shape of undici's, so that one of those needs no wrapper.
import type { Environment, RegistryOptions } from "../core/api.js";
import type { Soon } from "../core/soon.js";

/** Of one reply, names and values together. */
export const MOST_HEADER_BYTES = 256 * 1024;

/** Names are in lower case, and each byte of a value is one character. */
export type ReplyHeaders = Record<string, string | string[] | undefined>;

export interface Outgoing {
  origin: string;
  path: string;
  method: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export interface Flow {
  abort(reason: Error): void;
  pause(): void;
  resume(): void;
}

export interface ReplyHandler {
  /** From here on, the server may have the request. */
  onRequestStart(flow: Flow): void;
  onResponseStart(flow: Flow, status: number, headers: ReplyHeaders): void;
  onResponseData(flow: Flow, chunk: Uint8Array): void;
  onResponseEnd(): void;
  onResponseError(flow: Flow | undefined, error: Error): void;
}

export interface Dispatcher {
  dispatch(request: Outgoing, handler: ReplyHandler): unknown;
}

export interface TransportSettings
  extends Pick<RegistryOptions, "dispatcher" | "fetch" | "maxConnections" | "allowUncheckedHosts"> {
  env: Environment;
  /** Finds a host's addresses, in the place of DNS. */
  resolveHost?: (hostname: string) => Promise<string[]>;
}

/** How to connect, if not in the usual way. Only requests that give the very same object share a connection. */
export interface ConnectionSettings {
  /** A Unix socket's path, which takes the place of the host and of any proxy. */
  socket?: string;
  tls?: { ca?: string | string[]; cert?: string; key?: string };
}

/** A registry's connections. */
export interface Transport {
  /** A guarded dispatcher dials only public addresses, if it is the one that dials. */
  dispatcher(guarded?: boolean, settings?: ConnectionSettings): Soon<Dispatcher>;
  /** Throws for a host that is not public, where a guarded dispatcher would not see that. */
  requirePublic(hostname: string): Promise<void>;
  isPrivate(hostname: string): Promise<boolean>;
  close(): Promise<void>;
}
