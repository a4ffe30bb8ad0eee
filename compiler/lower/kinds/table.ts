// The one place where the compiler tells kinds of execution apart. A plan type with no row here is a type error.
import { getOwn } from "../../../runtime/core/json/value.js";
import type { ExecutionPlan } from "../../../runtime/plan/project.js";
import { requestOf } from "../../../runtime/plan/uses.js";
import { entryOf, field, type Mapping, textOf } from "../../source/nodes.js";
import { type Kind, type NamedExpression, namedComputations, type StrayKey } from "../context/kind.js";
import { command } from "./command/kind.js";
import { expression } from "./expression/kind.js";
import { file } from "./file/kind.js";
import { http } from "./http/kind.js";
import { authExpressions } from "./http/token-auth.js";
import { mcp } from "./mcp/kind.js";
import { sql } from "./sql/kind.js";
import { steps } from "./steps/kind.js";

const KINDS: { [Plan in ExecutionPlan as Plan["type"]]: Kind<Plan> } = {
  http,
  expression,
  steps,
  command,
  file,
  sql,
  mcp,
};

function kindNamed(type: string): Kind<ExecutionPlan> {
  const kind = getOwn<Kind<ExecutionPlan>>(KINDS, type);
  if (!kind) throw new TypeError(`The compiler has no kind of execution named "${type}".`);
  return kind;
}

export const kindOf = ({ type }: ExecutionPlan) => kindNamed(type);

/** The kind of a validated `execution`. HTTP needs no `type`, and `api` is another name for it. */
export function statedKind(execution: Mapping): Kind<ExecutionPlan> {
  const type = textOf(field(execution, "type")) ?? "http";
  return kindNamed(type === "api" ? "http" : type);
}

export function findStrayKey(execution: Mapping): StrayKey | undefined {
  const own = statedKind(execution).keys;
  for (const [owner, { keys }] of Object.entries(KINDS)) {
    for (const name of keys) {
      const key = entryOf(execution, name)?.key;
      if (key && !own.includes(name)) return { key, owner };
    }
  }
  return undefined;
}

/** Every place in an execution that can hold an expression. */
export function expressionsOf(execution: ExecutionPlan): NamedExpression[] {
  const { output, expressions } = execution;
  return [
    ["transform", output?.transform],
    ["error_when", output?.errorWhen],
    ["error_message", output?.errorMessage],
    ...authExpressions(requestOf(execution)?.auth),
    ...kindOf(execution).expressions(execution),
    ...namedComputations(expressions),
  ];
}
