import type { AliasExecution } from "../../catalog/tool.js";
import { resolve } from "../../offers/resolver.js";
import type { Executor } from "../table.js";

/** Calls the original as any caller would, so that its middleware, pins and approval all apply. */
export const prepareAlias: Executor<AliasExecution> = ({ target }, { scope, host, args, callTool }) => ({
  async run() {
    const original = host.catalog.get(target);
    const offer = original && (await resolve(scope, (resolver) => resolver.verdict(original, true)));
    const pinned = offer && !Array.isArray(offer) ? offer.pins : {};
    return callTool(target, Object.fromEntries(Object.entries(args).filter(([key]) => !Object.hasOwn(pinned, key))));
  },
});
