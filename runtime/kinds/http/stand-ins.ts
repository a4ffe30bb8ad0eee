// What tests and recordings seed. These stand apart, so that seeding one loads no other part of HTTP.
import type { Resource } from "../../context/host.js";
import type { HttpReply } from "./message.js";

/** Finds a host's addresses, in the place of DNS. */
export const HOST_LOOKUP: Resource<((hostname: string) => Promise<string[]>) | undefined> = { open: () => undefined };

/** Takes the place of each login and each signed JWT. */
export const TOKEN_STAND_IN: Resource<((type: "session" | "jwt") => string) | undefined> = { open: () => undefined };

/** Sees the reply to each try of a tool's own requests. */
export const REPLY_OBSERVER: Resource<((reply: HttpReply) => void) | undefined> = { open: () => undefined };
