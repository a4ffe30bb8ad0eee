import type { Registry } from "../../core/api.js";

/** What an adapter needs: any registry, generated or not, or a view of one. */
export type ToolSource = Pick<Registry, "tools" | "invoke">;
