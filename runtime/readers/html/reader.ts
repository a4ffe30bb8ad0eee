import { pooled } from "../../platform/node/worker-pool.js";

export const HTML_READER = /* @__PURE__ */ pooled(() => import("./worker-source.js"));

/** For a reply that turns out to be a page, although its tool states no format. */
export const DETECTED_HTML_READER = HTML_READER;
