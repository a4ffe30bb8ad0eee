import type { Registry } from "../../core/api.js";

/** What an adapter needs: any registry, generated or not, or a view of one. */
export type ToolSource = Pick<Registry, "tools" | "invoke">;

/** The options of its calls, with `context` as its generated module types it. */
export type CallOptionsOf<Source extends ToolSource> = NonNullable<Parameters<Source["invoke"]>[2]>;
