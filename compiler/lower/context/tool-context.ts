import type { ParametersSchema } from "../../../runtime/core/api.js";
import type { ContextDeclaration, ExpressionPlan } from "../../../runtime/plan/project.js";
import type { Report } from "../../diagnostics/reporter.js";
import type { Place } from "../../diagnostics/source-file.js";
import type { Entry, Mapping, Scalar } from "../../source/nodes.js";

export interface Parameters {
  schema: ParametersSchema;
  entries: Map<string, Entry>;
  /** Some may have been lost to an error that is already reported, so a name that seems unknown may not be. */
  uncertain: boolean;
}

export interface DeclaredContext {
  names: Record<string, ContextDeclaration>;
  /** As for parameters. */
  uncertain: boolean;
}

export const NO_DECLARED_CONTEXT: DeclaredContext = { names: {}, uncertain: false };

/** One way of running a tool, with all that applies to it. `key` is where to point when something is missing. */
export interface Settings extends Mapping {
  key: Scalar | Mapping;
  /** Its place among the alternatives. */
  index: number;
  /** For a face: the definitions whose values count as the tool's own. Its base may be in the same file. */
  ownDefinitions?: Place[];
  /** For a face with a url of its own: the url that the credentials which it inherits were written for. */
  homeUrl?: Scalar | undefined;
  /** For a face: the tool whose own `rate_limit` it has. */
  limitOwner?: string;
}

/** Whether the tool states this itself, and does not inherit it. */
export function isOwn({ file, start }: Place, settings: Settings): boolean {
  const isIn = (own: Place) => own.file === file && own.start <= start && start < own.end;
  return settings.ownDefinitions?.some(isIn) ?? file === settings.file;
}

export interface Mention {
  name: string;
  place: Place;
}

export interface VariableUse extends Mention {
  required: boolean;
  /** Where it is used makes it secret, whatever its name. */
  credential: boolean;
}

export interface StepUse {
  tool: Mention;
  /** Absent if an expression or a placeholder gives them all. */
  args?: Mention[];
  /** Where its `until` is. */
  until?: Place;
  /** The wait between the calls of `until`, if it is stated. */
  every?: { ms: number; place: Place; isBare: boolean };
  /** The fields of its result that are read, and the loops that run over that result itself. */
  fields: Mention[];
  loopsOver: Place[];
  /** Where its `on_error` is, if nothing reads its result. */
  unreadFailure?: Place;
  /** The timeout of the whole call, if any is stated. It is the tool's own unless a service gave it. */
  timeout?: { ms: number; isOwn: boolean };
}

/** What the parts of one tool share while it is lowered. */
export interface ToolContext {
  report: Report;
  /** Its definition. Settings in any other file are a service's. */
  tool: Mapping;
  parameters: Parameters;
  declared: DeclaredContext;
  /** Why the context cannot be read here, if it cannot. */
  contextRefusal?: string | undefined;
  /** Within a step: the ids before it, which are `uncertain` if one of them was an error. */
  steps?: { earlier: readonly string[]; uncertain: boolean };
  /** The parameters that something reads. */
  used: Set<string>;
  /** Other tools that it names, which are checked once all files are read. */
  toolMentions: Mention[];
  /** Its steps, which are checked against the tools that they call. */
  stepUses: StepUse[];
  /** These two belong to the part being lowered, as each execution has its own. */
  variables: VariableUse[];
  expressions: ExpressionPlan[];
}

/** A context that collects one part's variables and expressions apart from the others'. */
export function partOf(context: ToolContext): ToolContext {
  return { ...context, variables: [], expressions: [] };
}

export function requiredVariables(uses: readonly VariableUse[]): string[] {
  return [...new Set(uses.filter((use) => use.required).map((use) => use.name))];
}

/** Keeps empty lists out of plans. */
export function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

/** For text that is rendered when there is no call, and so no argument. */
export function withoutParameters(context: ToolContext): ToolContext {
  const schema = { type: "object" as const, properties: {}, additionalProperties: false };
  return { ...partOf(context), parameters: { schema, entries: new Map(), uncertain: false } };
}

export { variablesOf } from "../../../runtime/plan/by-variables.js";

/** The arguments that any part of a plan's templates reads. */
export function argumentsOf(plan: unknown): string[] {
  if (typeof plan !== "object" || plan === null) return [];
  return "arg" in plan && Array.isArray(plan.arg) ? [plan.arg[0] ?? ""] : Object.values(plan).flatMap(argumentsOf);
}
