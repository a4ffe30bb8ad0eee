import type { Resource } from "../../context/host.js";

/** Gives the result of each file operation, so that a call can be played again with no file touched. */
export const FILE_STAND_IN: Resource<(() => unknown) | undefined> = { open: () => undefined };
