// What the compiler must know of a kind of execution. No member has a default, so a new kind has to answer each.

import type * as parts from "../../../runtime/codegen/parts.js";
import type {
  ExecutionOutline,
  ExecutionPlan,
  ExpressionPlan,
  HttpPlan,
  ToolPlan,
} from "../../../runtime/plan/project.js";
import type { Mapping, Scalar } from "../../source/nodes.js";
import type { Settings, ToolContext } from "./tool-context.js";

/** A part of the runtime that a generated module can import. */
export type PartName = keyof typeof parts;

export type Hints = Pick<ToolPlan, "readOnly" | "destructive">;

/** `role` is what an author would call it. The plan is absent where none was written. */
export type NamedExpression = [role: string, plan: ExpressionPlan | undefined];

/** A key that belongs to the kind `owner`. The schema refuses one, except where the type is HTTP or is not stated. */
export interface StrayKey {
  key: Scalar;
  owner: string;
}

export interface Draft<Plan> {
  plan: Plan;
  /** The part of the plan that depends on which variables are secret, which is known only after every alternative. */
  finish?(secrets: readonly string[]): Partial<Plan>;
}

export interface Kind<Plan extends ExecutionPlan> {
  /** The keys of `execution` which show that this kind was meant, when no `type` says so. */
  keys: readonly string[];
  /** Whether a service's setting applies to this execution. */
  inherits(setting: string, execution: Mapping): boolean;
  lower(settings: Settings, context: ToolContext, stray: StrayKey | undefined): Draft<Plan>;
  /** What the request of the tool's `check` may borrow. */
  credentials(plan: Plan): Partial<Pick<HttpPlan, "auth" | "headers" | "params" | "tls" | "socket" | "url">>;
  /** The hints of each thing that it does. A tool is read-only if all are, and destructive if any is. */
  hints(plan: Plan, hintsOfTool: (name: string) => Hints): Hints[];
  /** The keys of a toolset's `config` that it reads, besides the tool's parameters. */
  toolsetSettings(plan: Plan): string[];
  /** Whether it gives its items a page at a time, and so takes a `cursor`. */
  isPaged(plan: Plan): boolean;
  /** Whether it runs code that a model wrote, and so must be given no secret. */
  runsModelCode(plan: Plan): boolean;
  /** What a generated module holds of it for deciding availability, before the rest of the plan is read. */
  outline(plan: Plan): Omit<ExecutionOutline, "type" | "requires">;
  /** What runs it, besides the interpreter and the reader of a stated format. */
  parts(plan: Plan): PartName[];
  /** Its expressions other than the output's and `expressions`, which any kind can have. */
  expressions(plan: Plan): NamedExpression[];
}

/** The settings of a service that mean the same for every kind. */
export const isCommonSetting = (setting: string) => setting === "toolset" || setting === "timeout";

export function namedComputations(plans: readonly ExpressionPlan[] = [], suffix = ""): NamedExpression[] {
  return plans.map((plan, index) => [`$expr${plans.length > 1 ? ` number ${index + 1}` : ""}${suffix}`, plan]);
}
