import type { Errand, Link } from "./link.js";

/** No endpoint has a command here, so nothing makes one. */
export const StdioLink = undefined as unknown as new (command: never, errand: Errand, keepsDigits: boolean) => Link;
