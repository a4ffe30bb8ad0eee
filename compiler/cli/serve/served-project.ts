import type { Registry, TokenStore } from "../../../runtime/core/api.js";
import { telemetry, withToolSearch } from "../../../runtime/index.js";
import { scopesServed } from "../../../runtime/integrations/mcp/oauth/scope-rules.js";
import { scopeToProtect } from "../../../runtime/integrations/mcp/oauth/user-views.js";
import type { ProjectPlan } from "../../../runtime/plan/project.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";
import { openRegistry } from "../open-project.js";
import { UserError } from "../terminal.js";
import type { ServeFlags } from "./flags.js";
import type { Grant } from "./tokens.js";

/** A request may have chosen its view and still be sending its body. */
const RETIREMENT_MS = 30_000;

export interface ServeSettings {
  flags: ServeFlags;
  grants: readonly Grant[];
  redis: string | undefined;
  tokenStore: TokenStore | undefined;
}

function viewFor({ variable, toolsets }: Grant, registry: Registry): Registry {
  try {
    return registry.select({ enabledToolsets: toolsets });
  } catch (thrown) {
    throw new UserError((thrown as Error).message.replace("enabledToolsets (--toolset)", `--token-env ${variable}`));
  }
}

/** One version of the project, as each caller sees it. */
export class ServedProject {
  readonly #views = new Map<string | undefined, Registry>();
  /** Those of the toolsets that are served. */
  readonly scopes: string[];
  #runningCalls = 0;

  private constructor(
    readonly plan: ProjectPlan,
    readonly opened: OpenRegistry,
    { flags, grants }: ServeSettings,
  ) {
    const { registry } = opened;
    this.scopes = scopesServed(scopeToProtect(registry));
    // On a view, these are outside the plugins' middleware.
    const observed = registry.select();
    if (flags.telemetry) observed.use(telemetry());
    if (flags.watch)
      observed.use((call, next) => {
        this.#runningCalls++;
        return next(call).finally(() => this.#runningCalls--);
      });
    const present = (view: Registry) => (flags.search ? withToolSearch(view) : view);
    if (grants.length === 0 || flags.issuer) this.#views.set(undefined, present(observed));
    for (const grant of grants) this.#views.set(grant.variable, present(viewFor(grant, observed)));
  }

  static async open(plan: ProjectPlan, settings: ServeSettings): Promise<ServedProject> {
    const { flags, redis, tokenStore } = settings;
    // As a generated module holds it. The engine reads and writes parsed objects far faster than the compiler's own.
    const parsed: ProjectPlan = JSON.parse(JSON.stringify(plan));
    return new ServedProject(parsed, await openRegistry(parsed, flags, { redis, tokenStore }), settings);
  }

  viewOf(caller: string | undefined): Registry {
    return this.#views.get(caller) as Registry;
  }

  /** Passes on what an edit must not reset, and closes once its last call is over. */
  handOverTo(next: ServedProject): void {
    this.opened.handOverTo(next.opened);
    const timer = setInterval(() => {
      if (this.#runningCalls > 0) return;
      clearInterval(timer);
      void this.close();
    }, RETIREMENT_MS).unref();
  }

  close(): Promise<void> {
    return this.opened.registry.close();
  }
}
