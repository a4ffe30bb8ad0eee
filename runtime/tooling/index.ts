// The one door through which the command line and YAML tests reach a registry's workings.

import type { Catalog } from "../catalog/catalog.js";
import type { Tool } from "../catalog/tool.js";
import { ALL_PARTS } from "../codegen/all-parts.js";
import type { Fault } from "../context/kind.js";
import type { OutputWatcher } from "../context/output-watcher.js";
import { Secrets } from "../context/secrets.js";
import type {
  Arguments,
  CallOptions,
  CallResult,
  ContextValues,
  Environment,
  InvokeResult,
  RegistryOptions,
  SignInRegistry,
} from "../core/api.js";
import type { Clock } from "../core/clock.js";
import { asFailure } from "../core/failure.js";
import { previewCall } from "../dispatch/entry-points.js";
import { VALIDATORS } from "../dispatch/pipeline.js";
import { FILE_STAND_IN } from "../kinds/file/stand-in.js";
import type { HttpReply } from "../kinds/http/message.js";
import { HOST_LOOKUP, REPLY_OBSERVER, TOKEN_STAND_IN } from "../kinds/http/stand-ins.js";
import type { McpInspection, McpTool } from "../kinds/mcp/inspect.js";
import { MCP_OBSERVER, MCP_STAND_IN, type McpAnswer, type McpStandIn } from "../kinds/mcp/stand-ins.js";
import type { Answer, Column } from "../kinds/sql/engine/connection.js";
import type { Inspection, Refusal } from "../kinds/sql/inspect.js";
import { SQL_OBSERVER, SQL_STAND_IN, type SqlStandIn } from "../kinds/sql/stand-ins.js";
import { ENV_FILES } from "../local/settings.js";
import { listOffers } from "../offers/listing.js";
import { faultsOf } from "../offers/probes.js";
import { resolve } from "../offers/resolver.js";
import type { Scope } from "../offers/scope.js";
import type { Selection } from "../offers/selection/selection.js";
import { type SignInPlan, signInOf } from "../plan/http.js";
import { loginCommand } from "../plan/login-command.js";
import type { McpPlan } from "../plan/mcp.js";
import type { ExecutionPlan, HttpPlan, ProjectPlan } from "../plan/project.js";
import type { SqlPlan } from "../plan/sql.js";
import type { Command, Finished } from "../processes/launch.js";
import { COMMAND_OBSERVER, COMMAND_STAND_IN } from "../processes/stand-in.js";
import { openScope, registryOver } from "../registry/registry.js";
import { type InspectOptions, inspectMcp } from "./inspect-mcp.js";
import { inspectSql } from "./inspect-sql.js";
import { TrustingValidators } from "./trusting-validators.js";

export { contextValueOf } from "../context/from-text.js";
export { readSelection } from "../offers/selection/request.js";
export type { Transport } from "../platform/network.js";
export { openTransport } from "../platform/transport.js";
export { isRedisUrl, REDIS_URL_FORM } from "../redis/address.js";
export { RedisConnection } from "../redis/connection.js";
export { projectTokenStore } from "./project-token-store.js";
export type {
  Answer,
  Column,
  Command,
  Finished,
  HttpReply,
  Inspection,
  McpAnswer,
  McpInspection,
  McpStandIn,
  McpTool,
  OutputWatcher,
  Refusal,
  Secrets,
  SqlStandIn,
};

/** What takes the place of the world, or watches it. */
export interface StandIns {
  clock?: Clock;
  runCommand?(command: Command): Finished;
  runFileOperation?: (() => unknown) | undefined;
  lookUpHost?(hostname: string): Promise<string[]>;
  issueToken?(type: "session" | "jwt"): string;
  runStatement?: SqlStandIn;
  callMcpTool?: McpStandIn;
  observeMcpAnswer?(answer: McpAnswer): void;
  observeAnswer?(answer: Answer): void;
  observeReply?(reply: HttpReply): void;
  observeCommand?(finished: Finished): void;
  watchOutput?: OutputWatcher;
  /** A text that was redacted passes the rules of a schema, as the real one did. */
  trustsRedacted?: boolean;
}

/** Whether it runs a program or touches a file. */
export const worksOnMachine = ({ type }: ExecutionPlan) => ALL_PARTS[type].reachesMachine;

/** A registry, with what tools for people need to know about it. */
export class OpenRegistry {
  readonly registry: SignInRegistry;
  readonly env: Environment;
  readonly context: ContextValues;
  readonly catalog: Catalog;
  readonly selection: Selection;
  readonly #scope: Scope;

  constructor(project: ProjectPlan, options: RegistryOptions, standIns: StandIns = {}, envFiles: string[] = []) {
    const scope = openScope(project, ALL_PARTS, options, standIns.clock);
    scope.host.seed(COMMAND_STAND_IN, standIns.runCommand);
    scope.host.seed(FILE_STAND_IN, standIns.runFileOperation);
    scope.host.seed(HOST_LOOKUP, standIns.lookUpHost);
    scope.host.seed(REPLY_OBSERVER, standIns.observeReply);
    scope.host.seed(TOKEN_STAND_IN, standIns.issueToken);
    scope.host.seed(ENV_FILES, envFiles);
    scope.host.seed(SQL_STAND_IN, standIns.runStatement);
    scope.host.seed(SQL_OBSERVER, standIns.observeAnswer);
    scope.host.seed(COMMAND_OBSERVER, standIns.observeCommand);
    scope.host.seed(MCP_STAND_IN, standIns.callMcpTool);
    scope.host.seed(MCP_OBSERVER, standIns.observeMcpAnswer);
    if (standIns.trustsRedacted) scope.host.seed(VALIDATORS, new TrustingValidators(options.allowUnboundedWork));
    scope.host.watcher = standIns.watchOutput;
    this.#scope = scope;
    this.registry = registryOver(scope);
    this.env = scope.env;
    this.context = scope.context;
    this.catalog = scope.host.catalog;
    this.selection = scope.selection;
  }

  /** As `invoke`, but the data is what would be sent. */
  dryRun(name: string, args?: unknown, options?: CallOptions): Promise<InvokeResult> {
    return previewCall(this.#scope, name, args, options);
  }

  /** The tools on offer, each with what would make its calls fail or unsafe. */
  async examineOffers(): Promise<{ name: string; faults: Fault[] }[]> {
    const examined = [];
    for (const offer of await listOffers(this.#scope))
      examined.push({ name: offer.tool.name, faults: await faultsOf(this.#scope, offer) });
    return examined;
  }

  /** How users sign in to the service, or for the tool, with this name. */
  async signInNamed(name: string): Promise<CallResult<SignInPlan>> {
    const { signInsNamed } = await import("../dispatch/sign-in.js");
    try {
      const [plan] = signInsNamed(this.#scope, name).map(({ plan }) => signInOf(plan));
      return { ok: true, data: plan as SignInPlan };
    } catch (thrown) {
      return { ok: false, error: asFailure(thrown, "unavailable", "Signing in failed") };
    }
  }

  /** The command that signs this context's user in, for a request that needs it. */
  loginCommand(plan: HttpPlan): string {
    return loginCommand(plan, this.context, this.contextCredentials());
  }

  /** Whether tokens outlive the process. */
  get keepsTokens(): boolean {
    return this.#scope.host.options.tokenStore !== undefined;
  }

  inspectSql(tool: string, plan: SqlPlan, samples: readonly Arguments[]): Promise<Inspection | string> {
    return inspectSql(this.#scope, this.catalog.get(tool) as Tool, plan, samples);
  }

  /** What the server of one of this tool's executions offers. `inspect-mcp.ts` says more. */
  inspectMcp(tool: string, plan: McpPlan, options?: InspectOptions): Promise<CallResult<McpInspection>> {
    return inspectMcp(this.#scope, this.catalog.get(tool) as Tool, plan, options);
  }

  /** Those that a call of this tool could meet, or with no name those of all tools. */
  secrets(tool?: string): Secrets {
    const secrets = new Secrets(this.#scope, tool === undefined ? undefined : this.catalog.get(tool));
    for (const credential of this.contextCredentials()) secrets.add(credential);
    return secrets;
  }

  /** The values of the context that are credentials, also those too short to search a text for. */
  contextCredentials(): string[] {
    return this.#scope.host.contextGate?.secretsIn(this.context) ?? [];
  }

  /** What the selected toolsets pin of a tool's own parameters, in this context. */
  async toolsetPinsOf(name: string): Promise<Arguments> {
    const { catalog, contextGate: gate } = this.#scope.host;
    const tool = catalog.get(name);
    const offer = tool && (await resolve(this.#scope, (resolver) => resolver.verdict(tool)));
    if (!offer || Array.isArray(offer)) return {};
    try {
      const { pins } = gate?.fill(offer, gate.withDefaults(this.context)) ?? offer;
      return Object.fromEntries(Object.entries(pins).filter(([key]) => Object.hasOwn(tool.parameters.properties, key)));
    } catch {
      // The context lacks a value, which a call reports.
      return {};
    }
  }

  /** Passes on what an edit of the project must not reset. */
  handOverTo(successor: OpenRegistry): void {
    this.#scope.host.handOverTo(successor.#scope.host);
  }
}
