import type { Host, Resource } from "../context/host.js";
import { addContext, NO_CONTEXT } from "../context/values.js";
import type { ContextValues, Environment, Middleware, ViewOptions } from "../core/api.js";
import { BoundedCache } from "../core/bounded-cache.js";
import { ENABLED_SETTING } from "./selection/request.js";
import { Selection } from "./selection/selection.js";

/** The selections whose warnings were given, so that a view for each request does not work them out again. */
const WARNED_SELECTIONS: Resource<BoundedCache<string, true>> = { open: () => new BoundedCache(1_000) };

/** What sets a registry or a view apart: its selection, its environment, its context and its middleware. */
export class Scope {
  readonly host: Host;
  readonly parent: Scope | undefined;
  readonly env: Environment;
  /** As it was given: each call checks it. */
  readonly context: ContextValues;
  readonly selection: Selection;
  #middleware: readonly Middleware[] = [];
  #warnedAtGeneration = -1;

  constructor(host: Host, options: ViewOptions, parent?: Scope) {
    this.host = host;
    this.parent = parent;
    this.env = (options.env as Environment | undefined) ?? parent?.env ?? host.env;
    if (this.env !== parent?.env && host.catalog.keys.length > 0) host.part("keyFiles").note(this);
    this.context = addContext(parent?.context ?? NO_CONTEXT, options.context);
    this.selection = new Selection(host.catalog, options, this.env, parent?.selection);
    if (options.platform && options.enabledToolsets) {
      const message = `Platform "${options.platform}" has no effect, because ${ENABLED_SETTING} replaces its toolsets.`;
      host.warn({ code: "platform_ignored", message });
    }
    this.warnOfCollateral();
  }

  /** Outermost first. A parent's middleware runs inside a view's, so that its guards see the final call. */
  get middleware(): readonly Middleware[] {
    const inherited = this.parent?.middleware;
    return inherited?.length ? [...this.#middleware, ...inherited] : this.#middleware;
  }

  use(middleware: Middleware): void {
    if (typeof middleware !== "function") throw new TypeError("Middleware must be a function: (call, next) => result.");
    this.#middleware = [...this.#middleware, middleware];
  }

  warnOfCollateral(): void {
    const { generation } = this.host.catalog;
    if (this.#warnedAtGeneration === generation) return;
    this.#warnedAtGeneration = generation;
    const key = this.selection.collateralKey;
    if (key === undefined) return;
    this.host.resource(WARNED_SELECTIONS).obtain(`${generation} ${key}`, () => {
      for (const warning of this.selection.collateral()) this.host.warn(warning);
      return true;
    });
  }
}
