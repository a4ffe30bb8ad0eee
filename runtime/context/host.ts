import { Validators } from "../arguments/validators.js";
import { ActiveCalls } from "../call/active-calls.js";
import { Catalog } from "../catalog/catalog.js";
import type { Environment, Policy, RegistryOptions, Warning } from "../core/api.js";
import type { Command, Finished } from "../kinds/command/launch.js";
import type { Services } from "../kinds/http/services.js";
import { type LocalSettings, localSettings } from "../local/settings.js";
import { ProbeCache } from "../offers/probe-cache.js";
import type { ProjectPlan } from "../plan/project.js";
import { Transport } from "../platform/node/transport.js";
import { InterpreterPool } from "../platform/node/worker-pool.js";
import { Redactors } from "./secrets.js";

const MOST_REMEMBERED_WARNINGS = 10_000;

function printWarning({ message }: Warning): void {
  process.stderr.write(`hermes-compile: warning: ${message}\n`);
}

/** What a registry shares with its views. Nothing here does work, or loads a library, before its first use. */
export class Host {
  readonly options: RegistryOptions;
  readonly env: Environment;
  readonly catalog: Catalog;
  readonly probes: ProbeCache;
  readonly transport: Transport;
  readonly policy: Policy;
  readonly local: LocalSettings;
  /** Offline tests put this in the place of running a program. */
  commandStandIn?: (command: Command) => Finished;
  /** Tokens and rate limits, made by the first HTTP call. */
  services?: Services;
  /** Tokens obtained at run time, by the environment whose credentials got them. */
  readonly obtainedSecrets = new WeakMap<Environment, string[]>();
  readonly validators = new Validators();
  readonly interpreter = new InterpreterPool();
  readonly calls = new ActiveCalls();
  readonly redactors = new Redactors();
  readonly #warned = new Set<string>();

  constructor(project: ProjectPlan, options: RegistryOptions) {
    this.options = options;
    this.env = options.env ?? process.env;
    this.policy = options.policy ?? project.layout.policy ?? {};
    this.local = localSettings(this.policy, options.cwd ?? undefined);
    this.catalog = new Catalog(project, options.external);
    this.probes = new ProbeCache(options.checkTtlMs ?? 30_000);
    const maxConnections = options.maxConnections ?? this.policy.web?.max_connections;
    this.transport = new Transport(this.env, options.dispatcher, maxConnections ?? undefined);
  }

  /** Reports each cause once. */
  warn(warning: Warning, cause = warning.message): void {
    if (this.#warned.has(cause)) return;
    if (this.#warned.size >= MOST_REMEMBERED_WARNINGS) this.#warned.clear();
    this.#warned.add(cause);
    try {
      (this.options.onWarning ?? printWarning)(warning);
    } catch {
      // A broken logger must not fail the listing or call that it was told about.
    }
  }

  async close(): Promise<void> {
    this.calls.close();
    if (this.services) await this.services.tokens.settle(this);
    await Promise.all([
      this.calls.released(),
      this.transport.close(),
      this.interpreter.close(),
      this.services?.close(),
    ]);
  }
}
