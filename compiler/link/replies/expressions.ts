// What each expression of an execution sees of its samples.
import { resultsOf } from "../../../runtime/jsonata/results-binding.js";
import type { ExecutionPlan, ExpressionPlan } from "../../../runtime/plan/project.js";
import type { Need } from "../../lower/shapes/follow.js";
import type { Surroundings } from "../../lower/shapes/path-check.js";
import { Shape } from "../../lower/shapes/shape.js";
import type { Sample } from "./samples.js";

export interface Sight {
  /** The keys that lead to the expression in its settings. */
  at: string[];
  root: Shape;
  need: Need;
  results?: Shape;
  item?: Surroundings["item"];
}

/** Gives the shape of the expression's value. */
export type Visit = (expression: ExpressionPlan | undefined, sight: Sight) => Shape;

const { UNKNOWN } = Shape;

export const madeOf = (names: string[], known: Record<string, Shape> = {}) =>
  Shape.made([...names.map((name) => [name, UNKNOWN] as const), ...Object.entries(known)]);

function seen(samples: readonly Sample[], ...roles: Sample["role"][]): Pick<Sight, "root" | "results"> {
  const bodies = samples.filter(({ role }) => roles.includes(role)).map(({ body }) => body);
  if (bodies.length === 0) return { root: UNKNOWN };
  return { root: Shape.of(bodies), results: Shape.of(bodies.map(resultsOf)) };
}

/** Visits each expression that reads a reply, and gives the shape of the result. */
export function visitExpressions(plan: ExecutionPlan, samples: readonly Sample[], visit: Visit): Shape {
  const { transform, errorWhen, errorMessage } = plan.output ?? {};
  const { pagination, stream, download } =
    plan.type === "http" ? plan : { pagination: undefined, stream: undefined, download: undefined };
  const hasData = samples.some(({ role }) => role === "data");
  const data = hasData ? seen(samples, "data", "accepted") : { root: UNKNOWN };
  const isRefused = samples.some(({ role }) => role === "refused");
  const all = seen(samples, "data", "accepted", "refused");
  visit(errorWhen, { at: ["output", "error_when"], ...all, need: "branch" });
  if (isRefused) visit(errorMessage, { at: ["output", "error_message"], ...all, need: "essential" });

  const shaped = (sight: Omit<Sight, "at" | "need">) =>
    transform ? visit(transform, { at: ["output", "transform"], need: "essential", ...sight }) : sight.root;
  if (download) return shaped({ root: madeOf(["path", "bytes", "mime_type"]) });
  if (stream) return madeOf(["complete"], { items: shaped({ root: data.root, item: { of: undefined } }) });
  if (plan.type === "command" && !plan.parsesStdout)
    return shaped({ root: madeOf(["exit_code", "stdout", "stderr", "truncated"]) });
  if (!pagination) return shaped(data);

  const onPage = (key: "items" | "next" | "total", need: Need) =>
    visit(pagination[key], { at: ["pagination", key], ...data, need });
  // The last page has no token, so only a test that goes on from a page proves that there must be one.
  onPage("next", samples.some(({ isFollowed }) => isFollowed) ? "essential" : "member");
  onPage("total", "member");
  const items = pagination.items ? onPage("items", "essential") : (data.results ?? UNKNOWN);
  return madeOf(["total", "next_cursor"], { items: shaped({ root: items, item: { of: data.root } }) });
}
