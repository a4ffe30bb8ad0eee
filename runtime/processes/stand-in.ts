import type { Resource } from "../context/host.js";
import type { Command, Finished } from "./launch.js";

/** Offline tests seed this, and no program is then run. */
export const COMMAND_STAND_IN: Resource<((command: Command) => Finished) | undefined> = { open: () => undefined };

/** Sees how each of a tool's own commands ended. */
export const COMMAND_OBSERVER: Resource<((finished: Finished) => void) | undefined> = { open: () => undefined };
