import { pooled } from "../platform/node/worker-pool.js";

export const INTERPRETER = /* @__PURE__ */ pooled(() => import("./worker-source.js"));

/** For modules whose expressions are all lowered. They still hand over, to word an error or to work on a large input. */
export const LOWERED_FALLBACK = INTERPRETER;
