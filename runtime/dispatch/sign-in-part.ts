import type { Host } from "../context/host.js";
import type * as CallSignIns from "./call-sign-ins.js";

/** A module has this part only if one of its tools has a sign-in. */
export const loadCallSignIns = (host: Host) => host.part("signIn")() as Promise<typeof CallSignIns>;
