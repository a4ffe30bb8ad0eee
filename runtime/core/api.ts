// The public types. They import nothing, so a user's `tsc` needs neither @types/node nor undici's types.

export type Environment = Readonly<Record<string, string | undefined>>;
export type JsonSchema = Record<string, unknown>;
export type Arguments = Record<string, unknown>;
/** Values that the program knows and the model must not choose, as declared under `context` in toolsets.yaml. */
export type ContextValues = Readonly<Record<string, unknown>>;
/** For code that works with any project. With `unknown`, it would not fit a registry whose context is typed. */
// biome-ignore lint/suspicious/noExplicitAny: see above
type AnyContext = Readonly<Record<string, any>>;

/** The schema of a tool's arguments. */
export type ParametersSchema = {
  type: "object";
  properties: Record<string, JsonSchema>;
  required?: string[];
  [keyword: string]: unknown;
};

export interface ToolSchema {
  name: string;
  description: string;
  parameters: ParametersSchema;
}

export interface ToolDefinition {
  type: "function";
  function: ToolSchema;
}

export interface ToolInfo extends ToolSchema {
  /** Every toolset that holds the tool, directly or through includes. */
  toolsets: string[];
  readOnly: boolean;
  destructive: boolean;
  /** A call needs approval, for this tool or for one that its steps use. */
  confirm: boolean;
  outputSchema?: JsonSchema;
  category?: string;
  version?: string;
  emoji?: string;
}

export type ErrorCode =
  | "unknown_tool"
  | "unavailable"
  | "invalid_arguments"
  | "blocked"
  | "not_approved"
  | "sign_in_required"
  | "unfinished_turn"
  | "http_error"
  | "api_error"
  | "database_error"
  | "command_error"
  | "file_error"
  | "network_error"
  | "timeout"
  | "cancelled"
  | "outcome_unknown"
  | "rate_limited"
  | "response_too_large"
  | "invalid_response"
  | "transform_error"
  | "handler_error"
  // More codes may be added.
  | (string & {});

export interface ToolError {
  code: ErrorCode;
  message: string;
  /** Whether the same call may succeed, and is safe, if it is made again. */
  retryable: boolean;
  status?: number;
}

export type CallResult<Data = unknown> = { ok: true; data: Data } | { ok: false; error: ToolError };

/** A `CallResult` with the text that `dispatch` gives. */
export type InvokeResult = CallResult & { text: string };

/** Decides one call of a `confirm` tool, given its final arguments. */
export type Approver<Context = AnyContext> = (call: {
  tool: string;
  args: Arguments;
  context: Context;
}) => boolean | Promise<boolean>;

export interface CallOptions<Context = AnyContext> {
  signal?: AbortSignal | undefined;
  /** Asked in place of the registry's `approve`, for this call and those that it makes. */
  approve?: Approver<Context> | undefined;
  /** Adds to the context of the registry or view. It cannot change a value that is set. */
  context?: Context | undefined;
}

export interface ToolCall<Context = AnyContext> {
  tool: string;
  args: Arguments;
  signal: AbortSignal;
  /** Middleware always gets it. What it passes on may add values, but not change one. */
  context?: Context;
}

export type Middleware<Context = AnyContext> = (
  call: ToolCall<Context> & { context: Context },
  next: (call: ToolCall<Context>) => Promise<CallResult>,
) => CallResult | Promise<CallResult>;

export interface Warning {
  code: string;
  message: string;
  tool?: string;
}

export interface Reason {
  code: string;
  message: string;
  /** The setting that would change this. */
  hint: string;
}

export interface Explanation {
  name: string;
  offered: boolean;
  /** Why the tool is offered, or everything that keeps it from being offered. */
  reasons: Reason[];
  toolsets: string[];
}

export type AvailabilityCheck = (context: { env: Environment }) => boolean | Promise<boolean>;

/** `tools` holds the names of the tools that are selected and passed their checks, sorted. */
export type SchemaOverride = (context: { tools: readonly string[]; env: Environment }) => {
  description?: string | undefined;
  parameters?: JsonSchema | undefined;
};

export interface HandlerContext<Context = AnyContext> {
  /** Aborted when the call is cancelled or times out. */
  signal: AbortSignal;
  env: Environment;
  /** This tool's entries in the `config` of the enabled toolsets, less those that pin a parameter. */
  config: Readonly<Record<string, unknown>>;
  context: Context;
}

export interface CodeTool<Args = Arguments, Context = AnyContext> {
  name: string;
  toolset?: string | undefined;
  schema: { description: string; parameters?: JsonSchema | undefined };
  handler(args: Args, context: HandlerContext<Context>): unknown;
  checkFn?: AvailabilityCheck | undefined;
  requiresEnv?: readonly string[] | undefined;
  dynamicSchemaOverrides?: SchemaOverride | undefined;
  maxResultSizeChars?: number | undefined;
  readOnly?: boolean | undefined;
  destructive?: boolean | undefined;
  confirm?: boolean | undefined;
  /** Replace a tool of this name that another toolset holds. */
  override?: boolean | undefined;
}

export interface AliasOptions {
  name: string;
  description?: string | undefined;
  /** Arguments to pin: the model neither sees nor sets them. */
  args?: Arguments | undefined;
}

/** As under `policy` in toolsets.yaml. */
export interface Policy {
  web?:
    | {
        /** Requests a minute, over all tools. */
        rate_limit?: number | undefined;
        /** Refused for every request. A domain covers its subdomains. */
        blocked_domains?: readonly string[] | undefined;
        /** If not empty, the only hosts that an argument or a redirect may name. */
        allowed_domains?: readonly string[] | undefined;
        user_agent?: string | undefined;
        /** Lets an argument or a redirect name a loopback, private or link-local host. */
        allow_private_hosts?: boolean | undefined;
        /** Connections to one origin at a time. Further requests wait their turn. Default 256. */
        max_connections?: number | undefined;
      }
    | undefined;
  filesystem?:
    | {
        /** By default the working directory. */
        allowed_paths?: readonly string[] | undefined;
        denied_paths?: readonly string[] | undefined;
        allow_delete?: boolean | undefined;
        /** Bytes, or a size such as `10MB`. */
        max_file_size?: number | string | undefined;
      }
    | undefined;
  /** Every command runs in the sandbox, not only those marked. */
  sandbox?: boolean | undefined;
  sandbox_type?: "bubblewrap" | "docker" | "subprocess" | "none" | undefined;
  /** For `docker`. */
  sandbox_image?: string | undefined;
  code_execution?:
    | {
        /** Seconds, or a duration such as `2m`. */
        max_time?: number | string | undefined;
        max_memory?: number | string | undefined;
        allowed_languages?: readonly string[] | undefined;
        network_access?: boolean | undefined;
      }
    | undefined;
}

export interface RotatedToken {
  refreshToken: string;
  /** The variable that held the old one, if `refresh_token` is exactly one variable. */
  variable: string | undefined;
  tokenUrl: string;
  clientId: string;
  /** The tool whose call renewed the token. */
  tool: string;
  /** The environment of the registry or view that made the call, which says whose token it is. Not enumerable. */
  env: Environment;
}

/** Keeps the tokens that are obtained at run time. Its keys are digests and its values are encrypted. */
export interface TokenStore {
  get(key: string): string | null | undefined | Promise<string | null | undefined>;
  /** `undefined` removes the entry. It may also be dropped after `expiresAt`, in milliseconds since 1970, if that is given. */
  set(key: string, value: string | undefined, expiresAt?: number): unknown;
  /** Runs `work` while no other process runs its own for this key. `signal` is aborted when nobody waits any more. */
  lock<Result>(key: string, work: () => Promise<Result>, signal: AbortSignal): Promise<Result>;
}

export interface ViewOptions<Context = AnyContext> {
  /** Values for `{{@context.NAME}}` and `$context`. A view adds to its parent's, and cannot change one that is set. */
  context?: Context | undefined;
  /** Read at each use. Defaults to `process.env`, or for a view to its parent's. Any object will do, such as a Worker's. */
  env?: Environment | object | undefined;
  /** None given: every tool. `[]`: no tool. `all` or `*`: every toolset. */
  enabledToolsets?: readonly string[] | undefined;
  disabledToolsets?: readonly string[] | undefined;
  disabledTools?: readonly string[] | undefined;
  /** Enables that entry of `platform_toolsets`, unless `enabledToolsets` is given. */
  platform?: string | undefined;
}

export interface RegistryOptions<Context = AnyContext> extends ViewOptions<Context> {
  /** Names that will be registered in code, so that the selection may use them. */
  external?: { tools?: readonly string[] | undefined; toolsets?: readonly string[] | undefined } | undefined;
  checks?: Readonly<Record<string, AvailabilityCheck>> | undefined;
  /** How long a check's result is kept. Default 30,000. */
  checkTtlMs?: number | undefined;
  overrides?: Readonly<Record<string, SchemaOverride>> | undefined;
  /** Called once for each cause. By default warnings go to stderr. */
  onWarning?: ((warning: Warning) => void) | undefined;
  /** Is told of each request, wait, page and step of each call. What it throws is ignored. */
  onTrace?: ((event: TraceEvent) => unknown) | undefined;
  /** Decides each call of a `confirm` tool. Without it those calls are refused. */
  approve?: Approver<Context> | undefined;
  /** For tools that state no timeout. Default 30,000. */
  timeoutMs?: number | undefined;
  /** The working directory of file and command tools. By default that of the process. */
  cwd?: string | undefined;
  /** Replaces the policy of toolsets.yaml. */
  policy?: Policy | undefined;
  /** Called when an OAuth server replaces a refresh token, so that you can store the new one. */
  onToken?: ((token: RotatedToken) => unknown) | undefined;
  /** Where OAuth tokens are kept. By default in Redis if `redis` is set, and else in memory. */
  tokenStore?: TokenStore | undefined;
  /** A `redis://` URL. Registries that share it share tokens and rate limits. Needs the package ioredis. */
  redis?: string | undefined;
  /** Connections to one origin at a time, in place of `policy.web.max_connections`. Default 256. */
  maxConnections?: number | undefined;
  /** An undici dispatcher. It stays yours: `close()` leaves it open, and `maxConnections` does not apply to it. */
  dispatcher?: { dispatch(options: never, handler: never): boolean } | undefined;
  /** Sends every request, in place of the registry's own connections. It must leave redirects to its caller, as `init` asks. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  /** On the web platform, lets an argument or a redirect name a host although its address cannot be checked. */
  allowUncheckedHosts?: boolean | undefined;
  /** On the web platform, runs the JSONata interpreter, the HTML reader and slow patterns although they cannot be stopped. */
  allowUnboundedWork?: boolean | undefined;
}

export interface SignInOptions<Context = ContextValues> {
  /** Says whose sign-in it is. It adds to the context of the registry or view. */
  context?: Context | undefined;
  signal?: AbortSignal | undefined;
}

/** A sign-in that has begun. */
export interface SignIn {
  /** Where to send the user. */
  url: string;
  /** In the device flow, the code that the user enters or confirms there. */
  userCode?: string;
  /** The callback brings it back. In the device flow, pass it to `completeSignIn` yourself. */
  state: string;
  /** In milliseconds since 1970. */
  expiresAt: number;
}

type CallArguments<Args, Context> =
  Record<never, never> extends Args
    ? [args?: Args, options?: CallOptions<Context>]
    : [args: Args, options?: CallOptions<Context>];

export interface Registry<
  ArgsByTool = Record<string, Arguments>,
  ResultsByTool = Record<never, never>,
  Context = AnyContext,
> {
  /** The tools on offer, sorted by name, as a model provider takes them. */
  definitions(): Promise<ToolDefinition[]>;
  /** The same tools, with their toolsets, hints and output schemas. */
  tools(): Promise<ToolInfo[]>;
  /** For models: any name, JSON text or an object in; JSON text within the tool's budget out. Never throws. */
  dispatch(name: string, args?: unknown, options?: CallOptions<Context>): Promise<string>;
  /** For programs: typed, with whole data. Never throws. */
  call<Name extends keyof ArgsByTool & string>(
    name: Name,
    ...rest: CallArguments<ArgsByTool[Name], Context>
  ): Promise<CallResult<Name extends keyof ResultsByTool ? ResultsByTool[Name] : unknown>>;
  /** For adapters: the result of `call` together with the text of `dispatch`. Never throws. */
  invoke(name: string, args?: unknown, options?: CallOptions<Context>): Promise<InvokeResult>;
  explain(name: string): Promise<Explanation>;
  register<Args = Arguments>(tool: CodeTool<Args, Context>): void;
  /** Returns whether the tool existed. */
  deregister(name: string): boolean;
  alias(tool: string, alias: AliasOptions): void;
  /** A cheap view over the same tools and connections. It never offers more than its parent. */
  select(options?: ViewOptions<Context>): Registry<ArgsByTool, ResultsByTool, Context>;
  /** Adds middleware. The first one added is the outermost. */
  use(middleware: Middleware<Context>): void;
  /** Rises on each change to the set of tools. */
  readonly generation: number;
  /** Cancels running calls and ends connections and workers. On a view it does nothing. */
  close(): Promise<void>;
}

/** What a generated module makes if its users sign in to a service. Programs implement `Registry`, so that cannot grow. */
export interface SignInRegistry<
  ArgsByTool = Record<string, Arguments>,
  ResultsByTool = Record<never, never>,
  Context = AnyContext,
> extends Registry<ArgsByTool, ResultsByTool, Context> {
  /** By the code flow if `redirectUri` is given, and else by the device flow. Never throws. */
  beginSignIn(
    service: string,
    options?: SignInOptions<Context> & { redirectUri?: string },
  ): Promise<CallResult<SignIn>>;
  /** Takes the callback's address, or the `state` of a device flow, whose end it waits for. Never throws. */
  completeSignIn(
    service: string,
    callback: string | { href: string },
    options?: SignInOptions<Context>,
  ): Promise<CallResult<null>>;
  /** Forgets a user's tokens. Never throws. */
  signOut(service: string, options?: SignInOptions<Context>): Promise<CallResult<{ wasSignedIn: boolean }>>;
  select(options?: ViewOptions<Context>): SignInRegistry<ArgsByTool, ResultsByTool, Context>;
}

/** One thing that a call did. It holds no header, body or message, and no secret. */
export interface TraceEvent {
  /** More may be added. A `redirect` and a wait of known length are told before they happen, the rest when they end. */
  type: "request" | "redirect" | "wait" | "token" | "page" | "step" | "item" | "command" | "sql" | "mcp" | "file";
  /** The same for all events of one call, those of its steps and its login included. */
  call: number;
  /** The tool that did it. */
  tool: string;
  ms?: number;
  /** The error code, if it failed. */
  error?: string;
  method?: string;
  /** Without the values that could be a signature or a token. */
  url?: string;
  /** The HTTP status, or a command's exit code. */
  status?: number;
  /** The size of a reply's body or of a command's output. */
  bytes?: number;
  /** What a wait is for. */
  reason?: "retry" | "rate_limit" | "poll";
  /** A step's id, a token's type of auth, a command's program, an MCP server's tool or a file operation. */
  name?: string;
  /** Which page, which item of a loop, or which attempt is waited for, from 1. */
  number?: number;
  /** The items of a page, or the rows that SQL gave or changed. */
  count?: number;
  /** A step whose `when` was false. */
  skipped?: boolean;
}
