import type { Problem } from "../arguments/problems.js";
import type { CallControl } from "../call/call-control.js";
import { WriteRecord } from "../call/writes.js";
import type { Tool } from "../catalog/tool.js";
import type { Approver, Arguments, ContextValues, Environment } from "../core/api.js";
import type { Fields } from "../core/json/value.js";
import type { OutputPlan } from "../plan/project.js";
import type { PagedResult } from "../result/paged-budget.js";
import type { presentResult } from "../result/presentation.js";
import type { Origin } from "../templates/template.js";
import type { Host } from "./host.js";
import type { Environs, Secrets } from "./secrets.js";
import { NO_CONTEXT } from "./values.js";

/** What the work leaves for the entry point, beside its data, which middleware may copy. */
export interface CallNotes {
  paged?: PagedResult;
  /** That of the tool that was called, not of those that it calls. Null if it states none. */
  output?: OutputPlan | null;
  /** Is there if `output` has `as` or `keep`. */
  present?: typeof presentResult;
  /** Marks a login and the calls that it makes, and is given each of their replies. */
  onLoginReply?: (reply: { status: number; headers: Fields }) => void;
  /** Cuts a result of another resumable kind to a budget. Undefined if the data is no longer that result. */
  fit?: (data: unknown, budget: number) => string | undefined;
  /** Makes the text of a result by `textWithin`, and adds what a cut must not hide. */
  amend?: ((textWithin: (budget: number) => string, budget: number) => string) | undefined;
}

/** What a script may call, and how: as a model would, with redacted text back. */
export interface ScriptAccess {
  tools: readonly string[];
  dispatch(name: string, args: string, signal: AbortSignal): Promise<string>;
}

/** For a caller that follows each of its calls itself, as several may be under way, or one may fail and be passed over. */
export interface Oversight {
  /** A record within the caller's, for this call alone. The caller marks it as told if it passes the failure on. */
  writes: WriteRecord;
  /** Takes the place of the caller's own. */
  signal: AbortSignal;
  /** Every question of approval goes through this. */
  ask(question: () => ReturnType<Approver>): Promise<boolean>;
}

interface CallDetails {
  /** Repaired, with pins and defaults. An integer beyond 2^53 is a bigint. */
  args: Arguments;
  hasBigints: boolean;
  /** Checked, with defaults, and frozen. An integer beyond 2^53 is a bigint: see `plainContext`. */
  context: ContextValues;
  origins?: readonly Origin[] | undefined;
  config: Readonly<Fields>;
  notes: CallNotes;
  /** The schema has refused the arguments: only look for further problems, as the call will not run. */
  isRefused: boolean;
  /** A later step may read the result, and so needs its real values. */
  isForStep: boolean;
  writes: WriteRecord;
  /** Gives unredacted data, which is `Masked` if an expression has worked on a secret. */
  callTool(name: string, args: Arguments, isForStep: boolean, oversight?: Oversight): Promise<unknown>;
  /** There is someone to ask for approval. */
  canAsk: boolean;
  script?: ScriptAccess | undefined;
  /** The tool's own variables as the call found them. Whatever is rendered after a wait reads `env` instead. */
  variables?: Environment;
}

/** All that an executor may use. */
export interface CallContext extends CallDetails {
  /** The registry or view that was called. */
  scope: Environs;
  host: Host;
  env: Environment;
  tool: Tool;
  control: CallControl;
  secrets: Secrets;
  /** What the templates refuse. */
  problems: Problem[];
}

/** The context as programs and expressions get it. */
export const plainContext = ({ host, context }: CallContext): ContextValues =>
  host.contextGate?.plain(context) ?? context;

const noCalls = () => Promise.reject(new Error("A check cannot call tools."));

const probeDetails = (): CallDetails => ({
  args: {},
  hasBigints: false,
  context: NO_CONTEXT,
  config: {},
  notes: Object.freeze({}),
  isRefused: false,
  isForStep: false,
  writes: new WriteRecord(),
  callTool: noCalls,
  canAsk: false,
});

export function createContext(
  scope: Environs,
  tool: Tool,
  control: CallControl,
  secrets: Secrets,
  {
    args,
    hasBigints,
    context,
    origins,
    config,
    notes,
    isRefused,
    isForStep,
    writes,
    callTool,
    canAsk,
    script,
    variables,
  } = probeDetails(),
): CallContext {
  return {
    scope,
    host: scope.host,
    env: scope.env,
    tool,
    control,
    secrets,
    problems: [],
    context,
    origins,
    args,
    hasBigints,
    config,
    notes,
    isRefused,
    isForStep,
    writes,
    callTool,
    canAsk,
    script,
    variables,
  };
}
