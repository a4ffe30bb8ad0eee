import type { Problem } from "../arguments/problems.js";
import type { SchemaValidator } from "../arguments/schema-validator.js";
import { ActiveCalls } from "../call/active-calls.js";
import { Catalog } from "../catalog/catalog.js";
import type { Offer } from "../catalog/offer.js";
import type { Execution } from "../catalog/tool.js";
import type {
  Arguments,
  ContextValues,
  Environment,
  ParametersSchema,
  Policy,
  Reason,
  RegistryOptions,
  Warning,
} from "../core/api.js";
import type { Clock } from "../core/clock.js";
import { ToolFailure } from "../core/failure.js";
import type { JwtPlan, SessionPlan } from "../plan/http.js";
import type { HttpPlan, ProjectPlan } from "../plan/project.js";
import { printLine, processVariables, workingDirectory } from "../platform/process.js";
import type { JobRunner } from "../platform/worker-protocol.js";
import type { presentResult } from "../result/presentation.js";
import type { Origin, RenderInput } from "../templates/template.js";
import type { CallContext } from "./call-context.js";
import type { OpenChannel } from "./http-channel.js";
import type { Kind, Kinds, PreparedCall } from "./kind.js";
import type { OutputWatcher } from "./output-watcher.js";
import type { Secrets } from "./secrets.js";
import type { OpenTokenSource } from "./token-source.js";

const MOST_REMEMBERED_WARNINGS = 10_000;

/** Something that a registry's calls share, such as a pool or a cache. The object itself is its key. */
export interface Resource<Value> {
  open(host: Host): Value;
  close?(value: Value): unknown;
  /** Opens it for a registry that takes the place of another, if some of its state must not be lost. */
  inherit?(earlier: Value, host: Host): Value;
}

/** Gives the value of a body, or rejects with an Error that says what is wrong with it. */
type DataReader = (bytes: Uint8Array, contentType: string) => Promise<unknown>;

/** Prepares an HTTP call whose reply is taken while it arrives. */
export type ReplyTaker = (plan: HttpPlan, context: CallContext, input: RenderInput) => Promise<PreparedCall>;

/** Looks after the files that hold private keys, as one registry's or view's variables name them. */
export interface KeyFiles {
  /** Has the path policy deny them from now on, in every view. */
  note(scope: Pick<CallContext, "host" | "env">): void;
  /** Notes them, and gives what to redact of them and the variables that hold only their paths. */
  read(scope: Pick<CallContext, "host" | "env">, byLine: boolean): { secrets: string[]; paths: string[] };
}

/** What a project that declares context does with it. Each method that refuses throws `unavailable`. */
export interface ContextGate {
  schema: ParametersSchema;
  withDefaults(given: ContextValues): ContextValues;
  /** An admitted context as programs and expressions get it, with large integers as text. */
  plain(context: ContextValues): ContextValues;
  /** The values, checked and with their defaults. `isShared` says that other calls will bring the same object. */
  admit(
    offer: Pick<Offer, "tool" | "needsContext">,
    given: ContextValues,
    validator: SchemaValidator,
    isShared: boolean,
  ): ContextValues;
  /** The offer with the pins and settings that this context gives. */
  fill(offer: Offer, context: ContextValues): Offer;
  /** The values that are credentials, by their names or by where some tool sends them. */
  secretsIn(context: ContextValues): string[];
  /** Of the arguments that steps have made. */
  origins: WeakMap<Arguments, readonly Origin[]>;
  /** Follows the context into a call's arguments: has its credentials redacted, guards the address, and gives their origins. */
  follow(
    offer: Offer,
    args: Arguments,
    context: ContextValues,
    call: { secrets: Secrets; origins?: readonly Origin[] | undefined },
  ): readonly Origin[] | undefined;
  /** What a call would have to bring. */
  explain(offer: Offer, known: ContextValues): Reason[];
  needsOf(offer: Offer, used: readonly Offer[]): readonly string[];
  /** Refuses if the context is the cause of any of them. */
  refuseProblems(offer: Pick<Offer, "tool" | "templates">, problems: readonly Problem[], given?: Arguments): void;
}

/** What a generated module brings along, so that a bundler can leave the rest out. */
export interface Parts extends Partial<Kinds> {
  /** Loads the module that signs requests. */
  sigv4?: () => Promise<unknown>;
  /** Loads the module that applies `tls` and `socket`. */
  connection?: () => Promise<unknown>;
  /** Loads the module that signs users in. */
  signIn?: () => Promise<unknown>;
  keyFiles?: KeyFiles;
  context?: (host: Host) => ContextGate;
  jsonata?: Resource<JobRunner>;
  xml?: Resource<JobRunner>;
  presentation?: typeof presentResult;
  csv?: DataReader;
  yaml?: DataReader;
  html?: Resource<JobRunner>;
  ndjson?: DataReader;
  sse?: DataReader;
  channel?: () => Promise<OpenChannel>;
  stream?: ReplyTaker;
  download?: ReplyTaker;
  session?: OpenTokenSource<SessionPlan>;
  jwt?: OpenTokenSource<JwtPlan>;
}

function printWarning({ message }: Warning): void {
  printLine(`hermes-compile: warning: ${message}`);
}

/** What a registry shares with its views. Nothing here does work, or loads a library, before its first use. */
export class Host {
  readonly env: Environment;
  /** That of the moment when the registry was made. */
  readonly cwd: string;
  readonly policy: Policy;
  readonly catalog: Catalog;
  readonly calls: ActiveCalls;
  readonly onTrace: RegistryOptions["onTrace"];
  /** Is there if the project declares context. */
  readonly contextGate: ContextGate | undefined;
  watcher: OutputWatcher | undefined;
  readonly #parts: Parts;
  readonly #resources = new Map<Resource<unknown>, unknown>();
  readonly #warned = new Set<string>();

  constructor(
    project: ProjectPlan,
    readonly options: RegistryOptions,
    parts: Parts,
    readonly clock: Clock,
  ) {
    this.env = (options.env as Environment | undefined) ?? processVariables();
    this.cwd = workingDirectory(options.cwd ?? undefined);
    this.policy = options.policy ?? project.layout.policy ?? {};
    this.catalog = new Catalog(project, options.external);
    this.calls = new ActiveCalls(clock);
    this.onTrace = options.onTrace ?? undefined;
    this.#parts = parts;
    this.contextGate = project.layout.context && this.part("context")(this);
  }

  kindOf({ type }: Execution): Kind {
    return this.part(type) as Kind;
  }

  hasPart(name: keyof Parts): boolean {
    return this.#parts[name] !== undefined;
  }

  part<Name extends keyof Parts>(name: Name): NonNullable<Parts[Name]> {
    const part = this.#parts[name];
    if (part) return part;
    throw new ToolFailure("unavailable", `The generated module does not import its part "${name}". Build it again.`);
  }

  /** Opens it on first use. It is closed with the registry. */
  resource<Value>(resource: Resource<Value>): Value {
    const known = this.#resources.get(resource);
    if (known !== undefined || this.#resources.has(resource)) return known as Value;
    return this.seed(resource, resource.open(this));
  }

  /** Puts a stand-in in a resource's place, before its first use. */
  seed<Value>(resource: Resource<Value>, value: Value): Value {
    this.#resources.set(resource, value);
    return value;
  }

  handOverTo(successor: Host): void {
    for (const [resource, value] of this.#resources)
      if (resource.inherit && !successor.#resources.has(resource))
        successor.seed(resource, resource.inherit(value, successor));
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
    const closing = [...this.#resources].map(([resource, value]) => resource.close?.(value));
    await Promise.all([this.calls.released(), ...closing]);
  }
}
