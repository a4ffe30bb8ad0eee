// What an execution is allowed to do, in terms that are the same for every kind.
import { isRecord } from "../../../runtime/core/json/value.js";
import type { ExecutionPlan, ExpressionPlan, ToolPlan, ValuePlan } from "../../../runtime/plan/project.js";
import { theNamed } from "../basis/wording.js";

/** A host, a database, a program or a server. */
export interface Destination {
  id: string;
  text: string;
  /** The protection that it goes without, as in `without TLS`. Gaining one grants nothing new. */
  lacking?: string;
}

export interface Grant {
  /** It follows "can now", and the destination follows it. */
  action: string;
  to?: Destination;
  /** The YAML keys that state it. */
  keys: readonly string[];
  /** What else defines it and is never printed, and the words that say that this is new. */
  detail?: { id: string; text: string };
  /** Even of a new destination, it says what protection that lacks. */
  tellsLack?: boolean;
  /** It changes something. */
  writes?: boolean;
  /** Whether it changes something cannot be told from the plan. */
  isOpaque?: boolean;
  /** It is news only of a tool that was there before. */
  isMinor?: boolean;
}

/** A call of another tool, with the arguments that the model has no say in. They work as pins do. */
export interface Call {
  tool: string;
  fixed: string[];
}

/** A place in what an execution sends, such as a header or a field of the body. */
export interface Slot {
  /** As in `the header "x-team"`. Several slots may share one. */
  place: string;
  /** The places of the maps that hold it. */
  within?: string[];
  field?: string | undefined;
  value: unknown;
  keys: readonly string[];
  /** When another value there is authority. Without this, it matters only which context values it holds. */
  counts?: "always" | "in a write" | undefined;
  /** What a context value does in it depends on all the rest. */
  isCode?: boolean;
}

/** A read whose subject the model may choose without limit, unless the parameters that `value` reads have one. */
export interface OpenRead {
  /** As in `any file`. */
  text: string;
  value: unknown;
  keys: readonly string[];
}

export interface Reach {
  grants: Grant[];
  /** Asked for only if the tool was edited. */
  slots?(): Slot[];
  openReads?: OpenRead[];
  /** Protections whose loss matters: what is said then, and the keys that state each. */
  guards?: [loss: string, keys: readonly string[]][];
  /** The parts of the plan that choose what is reached. A parameter that they read grants more when it widens. */
  steering?: unknown;
  /** The same for the parts that choose the target of a write. */
  aiming?: unknown;
  calls?: Call[];
}

export interface Surroundings {
  tool: ToolPlan;
  /** As it was written, without the service's `base_url`. */
  statedUrl?: string | undefined;
  isSecret(input: string): boolean;
  sandboxesAll: boolean;
}

/** A YAML key, or several that may each give the setting. Values are printed only with `show`, as they may be secret. */
export type Setting =
  | string
  | {
      keys: readonly string[];
      show?(value: never): string;
      /** What is compared in its place. */
      comparable?(value: never, plan: never): unknown;
      /** It bounds what a call may change, so raising or removing it grants more. */
      isCeiling?: boolean;
      /** Its value when it is not stated. */
      standard?: unknown;
    }
  /** A plan within the plan. */
  | { fields: Record<string, Setting> }
  /** It follows from other fields, or has a rule of its own. */
  | null;

export type CommonField = "type" | "requires" | "needsContext" | "timeoutMs" | "output" | "expressions" | "needs";

export interface KindRules<Plan extends ExecutionPlan> {
  reach(plan: Plan, surroundings: Surroundings): Reach;
  /** Every field of the plan, so that the type checker names one that was forgotten. */
  settings: Record<Exclude<keyof Plan, CommonField>, Setting>;
}

/** The parts of a plan that `pick` takes, outside the author's own data. */
function collect(part: unknown, pick: (record: Record<string, unknown>) => unknown): string[] {
  if (Array.isArray(part)) return part.flatMap((item) => collect(item, pick));
  if (!isRecord(part)) return [];
  const picked = pick(part);
  if (typeof picked === "string") return [picked];
  return Object.entries(part).flatMap(([key, inner]) =>
    /^(?:const|literal|lowered)$/.test(key) ? [] : collect(inner, pick),
  );
}

export const variablesIn = (part: unknown) => collect(part, ({ env }) => env);
/** Its variables, and its context values as `@context.NAME`. */
export const inputsIn = (part: unknown) =>
  collect(part, ({ env, context }) => (Array.isArray(context) ? `@context.${context[0]}` : env));
export const argumentsIn = (part: unknown) => collect(part, ({ arg }) => Array.isArray(arg) && arg[0]);

export const expressionsIn = (part: unknown, expressions: readonly ExpressionPlan[]) =>
  collect(part, ({ expr }) => typeof expr === "number" && String(expr)).flatMap(
    (index) => expressions[Number(index)] ?? [],
  );

/** Any of them may be a credential, whatever its name, unless it is `public` or has a value to fall back on. */
export function variableGrants(
  part: unknown,
  destinations: readonly Destination[],
  keys: readonly string[],
  { isSecret, tool }: Surroundings,
): Grant[] {
  const names = collect(part, ({ env, fallback, at }) => !fallback && at !== "base" && at !== "host" && env);
  return [...new Set(names)]
    .filter((name) => !isSecret(name) && !tool.public?.includes(name))
    .flatMap((name) => destinations.map((to) => ({ action: `send ${theNamed("variable", [name])} to`, to, keys })));
}

export function callOf(tool: string, args: ValuePlan | undefined): Call {
  const isFixed = (value: ValuePlan) => collect(value, (part) => ("arg" in part || "expr" in part) && "").length === 0;
  return {
    tool,
    fixed: args && "map" in args ? args.map.flatMap(([name, value]) => (isFixed(value) ? name : [])) : [],
  };
}

export function secretGrants(
  part: unknown,
  destinations: readonly Destination[],
  keys: readonly string[],
  { isSecret }: Surroundings,
): Grant[] {
  const secrets = [...new Set(inputsIn(part))].filter(isSecret);
  return destinations.flatMap((to) =>
    secrets
      // A secret address, such as a webhook's, goes nowhere but to itself.
      .filter((name) => !to.id.includes(`\${${name}}`))
      .map((name) => ({ action: `send ${theNamed("secret", [name])} to`, to, keys })),
  );
}
