import { pooled } from "../platform/node/worker-pool.js";

export const INTERPRETER = /* @__PURE__ */ pooled(() => import("./worker-source.js"));
