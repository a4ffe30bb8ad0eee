// What the compiler emits and the runtime runs. Generated modules hold this as JSON, so it only ever grows.

import type { JsonSchema, ParametersSchema, Policy } from "../core/api.js";
import type { Json } from "../core/json/value.js";
import type { HttpPlan } from "./http.js";
import type { CommandPlan, FileExecutionPlan } from "./local.js";
import type { LoweredPlan } from "./lowered.js";
import type { McpPlan } from "./mcp.js";
import type { Binding, SqlPlan } from "./sql.js";

export type { HttpPlan };

export type HelperName =
  "quote" | "json" | "join" | "eq" | "base64" | "segments" | "verbatim" | "identifier" | "available";
export type LoopFact = "index" | "key" | "first" | "last";

/** `loop` counts enclosing `#each` blocks from the outermost, which is 0. */
export type Operand =
  | { arg: string[] }
  | { context: string[] }
  | { item: string[]; loop: number }
  | { fact: LoopFact; loop: number }
  | { literal: Json }
  | { helper: HelperName; operands: Operand[]; style?: "sql" };

/** Where in a URL a part lands. A variable at `base` gives the scheme and host, and perhaps more. */
export type UrlPosition = "base" | "host" | "path" | "query" | "whole";

export interface VariablePart {
  env: string;
  fallback?: string;
  at?: UrlPosition;
}

export interface PlaceholderPart {
  put: Operand;
  at?: UrlPosition;
  /** The literal quote around this placeholder, which its text must not close. */
  within?: "'" | '"';
  /** In a SQL statement: it is a bound parameter, which is null when absent. */
  bound?: Binding;
}

export type TemplatePart =
  | string
  | VariablePart
  | PlaceholderPart
  | { if: Operand; do?: Template; else?: Template }
  | { each: Operand; do: Template; else?: Template };

export type Template = TemplatePart[];

export interface ExpressionPlan {
  jsonata: string;
  /** The same expression in a form that runs without the interpreter, if it has one. */
  lowered?: LoweredPlan;
  /** What it reads of `$context`: the names that it cannot do without, and whether it may read others. */
  contextUse?: { needs: string[]; readsMore?: boolean };
}

export type ValuePlan =
  | { const: Json }
  | { digits: string }
  | { value: Operand }
  | { text: Template }
  /** An index into the execution's `expressions`. */
  | { expr: number }
  | { file: FilePlan }
  | { list: ValuePlan[] }
  | { map: EntryPlan[] };

export interface FilePlan {
  content: ValuePlan;
  base64?: boolean;
  /** `content` is a path. */
  fromPath?: boolean;
  filename?: ValuePlan;
  contentType?: ValuePlan;
}

export type EntryPlan = [key: string, value: ValuePlan];

export interface OutputPlan {
  format?: "json" | "text" | "xml" | "html" | "binary" | "csv" | "yaml" | "ndjson" | "sse";
  transform?: ExpressionPlan;
  list?: boolean;
  errorWhen?: ExpressionPlan;
  errorMessage?: ExpressionPlan;
  /** These two concern only the text that a model gets. */
  as?: "table";
  keep?: "tail";
  /** Statuses that are data. */
  acceptStatus?: number[];
}

export interface ExecutionBase {
  /** Variables without which this execution cannot run. */
  requires?: string[];
  /** The context without which a call is refused. */
  needsContext?: string[];
  timeoutMs?: number;
  output?: OutputPlan;
  /** The `$expr` values, computed before anything is rendered. */
  expressions?: ExpressionPlan[];
  /** What it needs that not every platform has. Only a generated module states this. */
  needs?: Need[];
}

export type Need = "interpreter" | "html" | "files" | "connections";

export interface ExpressionExecutionPlan extends ExecutionBase {
  type: "expression";
}

export interface StepPlan {
  id: string;
  tool: string;
  args?: ValuePlan;
  /** A template in `args` tests what earlier steps gave. */
  readsSteps?: boolean;
  when?: ExpressionPlan;
  /** Its `when` reads no step's result. */
  isKnownAhead?: boolean;
  expressions?: ExpressionPlan[];
  until?: ExpressionPlan;
  everyMs?: number;
  forEach?: ExpressionPlan;
  maxItems?: number;
  concurrency?: number;
  /** In a loop: every name that `args` reads, at any depth. Absent if it could read anything. */
  names?: string[];
  /** In a loop: the steps whose lists it must have whole, or of which it takes only the `first` so many. */
  covers?: { step: string; first?: number }[];
  continuesOnError?: boolean;
  /** Under `parallel`: the steps whose results it may read. Without this it waits for all before it. */
  after?: string[];
}

export interface StepsPlan extends ExecutionBase {
  type: "steps";
  steps: StepPlan[];
  /** The steps whose `rows` the transform reads, and whose `truncated` it does not. */
  covers?: StepPlan["covers"];
}

export type ExecutionPlan =
  HttpPlan | ExpressionExecutionPlan | StepsPlan | CommandPlan | FileExecutionPlan | SqlPlan | McpPlan;

/** `variables` are all that the request reads: its result is kept apart for each set of their values. */
export type CheckPlan = { request: HttpPlan; variables: string[] } | { command: Template };

export interface OverridePlan {
  env?: string[];
  notEnv?: string[];
  tools?: string[];
  notTools?: string[];
  description?: Template;
  /** Variables that the description cannot do without. */
  requires?: string[];
  /** A parameter's new schema keywords and whether it is required; null removes the parameter. */
  parameters?: Record<string, ParameterPatch | null>;
  hide?: boolean;
}

export interface ParameterPatch {
  /** Replaces the parameter's keywords of the same names; null removes a keyword. */
  schema: JsonSchema;
  required?: boolean;
}

export interface ToolPlan {
  name: string;
  /** With each variable at its fallback. */
  description: string;
  /** Present when the description reads variables. */
  descriptionTemplate?: Template;
  parameters: ParametersSchema;
  toolset?: string;
  category?: string;
  version?: string;
  emoji?: string;
  readOnly?: boolean;
  destructive?: boolean;
  confirm?: boolean;
  /** Only other tools' steps may call it. */
  internal?: boolean;
  maxResultChars?: number;
  outputSchema?: JsonSchema;
  requires?: string[];
  secrets?: string[];
  public?: string[];
  /** Its settings that are a private key or the path of one. They are here to be known before its first call. */
  keys?: Template[];
  /** One for each execution, as each has its own credentials; or one for all. */
  checks?: CheckPlan[];
  overrides?: OverridePlan[];
  /** The tools that it extends, nearest first. Disabling one disables it, and their toolsets' `config` applies to it. */
  bases?: string[];
  /** What it fixes of their arguments, and its `parameters` with those still in them. */
  pinned?: { args: Record<string, Json>; parameters: ParametersSchema; templates?: Record<string, ValuePlan> };
  /** Their parameters that it leaves out. */
  dropped?: string[];
  /** The first whose variables are present is used. */
  executions: ExecutionPlan[];
}

export interface ToolsetPlan {
  description?: string;
  /** Names, or patterns with `*`; likewise `exclude`. */
  tools?: string[];
  includes?: string[];
  exclude?: string[];
  aliases?: string[];
  /** A value that reads the context is there as written, and `template` gives it. */
  config?: [tool: string, key: string, value: Json, template?: ValuePlan][];
  enableWhenEnv?: string;
  /** What a token must hold, all of it, for a protected server to offer this toolset. */
  scopes?: string[];
  bundle?: boolean;
}

export interface ContextDeclaration {
  schema: JsonSchema;
  /** The claim of a caller's token that gives it, in a protected server. */
  claim?: string;
  /** True: even a template that tests for it needs it. False: it is left out when absent, as an argument is. */
  required?: boolean;
  /** The paths within it that some tool sends as a credential. An empty one is the whole value. */
  credentials?: string[][];
}

/** What `toolsets.yaml` says, with aliases resolved. */
export interface LayoutPlan {
  context?: Record<string, ContextDeclaration>;
  toolsets?: Record<string, ToolsetPlan>;
  externalTools?: string[];
  externalToolsets?: string[];
  coreTools?: string[];
  platforms?: Record<string, string[]>;
  disabledToolsets?: string[];
  policy?: Policy;
}

export interface ProjectPlan {
  tools: ToolPlan[];
  layout: LayoutPlan;
}

/** What deciding whether a tool is available needs of an execution. */
export type ExecutionOutline = Pick<ExecutionPlan, "type" | "requires" | "needs" | "needsContext"> &
  Pick<HttpPlan, "login"> &
  Partial<Pick<SqlPlan, "database">> &
  Pick<CommandPlan, "sandbox" | "tools"> & { steps?: Pick<StepPlan, "tool">[] };
