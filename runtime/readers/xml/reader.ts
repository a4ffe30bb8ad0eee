import { pooled } from "../../platform/node/worker-pool.js";

export const XML_READER = /* @__PURE__ */ pooled(() => import("./worker-source.js"));
