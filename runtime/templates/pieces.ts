// Which parts of a text the context gave, also where they came through a pin or a step.
import { CONTEXT_PREFIX, type Path } from "../arguments/problems.js";
import type { PlaceholderPart, ValuePlan } from "../plan/project.js";
import { placeholderText, type RenderInput, walkTemplate } from "./template.js";

export interface Piece {
  text: string;
  /** `caller` is what the author of a pin or a step wrote. */
  from: "author" | "caller" | "argument" | "context";
  /** Of a value of the context. */
  name?: string;
}

/** Anything else would lie within another's place, as "a/b" does in that of "a", or around all of them. */
export const isOneName = (text: string) => !/^\.{0,2}$|[/\\]/.test(text);

function partAt(plan: ValuePlan | undefined, path: Path): ValuePlan | undefined {
  if (!plan || path.length === 0) return plan;
  if ("map" in plan) return partAt(plan.map.find(([key]) => key === path[0])?.[1], path.slice(1));
  if ("list" in plan) return partAt(plan.list[Number(path[0])], path.slice(1));
  if (!("value" in plan)) return undefined;
  const [{ value }, rest] = [plan, path.map(String)];
  if ("context" in value) return { value: { context: [...value.context, ...rest] } };
  return "arg" in value ? { value: { arg: [...value.arg, ...rest] } } : undefined;
}

export function piecesOfPlaceholder(value: unknown, part: PlaceholderPart, path: Path, input: RenderInput): Piece[] {
  const [text, source] = [placeholderText(value, part), String(path[0])];
  if (source.startsWith(CONTEXT_PREFIX)) return [{ text, from: "context", name: source.slice(CONTEXT_PREFIX.length) }];
  for (const origin of input.origins ?? []) {
    const pieces = piecesOf(partAt(origin.plan, path), origin.input);
    // Middleware may have put another value in its place.
    if (pieces.some(({ from }) => from === "context") && pieces.map((piece) => piece.text).join("") === text)
      return pieces.map((piece) => (piece.from === "author" ? { ...piece, from: "caller" } : piece));
  }
  return [{ text, from: "argument" }];
}

export function piecesOf(plan: ValuePlan | undefined, input: RenderInput): Piece[] {
  const template = plan && ("text" in plan ? plan.text : "value" in plan && [{ put: plan.value }]);
  const pieces: Piece[] = [];
  const written = (text: string) => void pieces.push({ text, from: "author" });
  walkTemplate(
    template || [],
    { ...input, problems: [] },
    {
      literal: written,
      variable: written,
      argument: (value, part, path) => void pieces.push(...piecesOfPlaceholder(value, part, path, input)),
    },
  );
  return pieces;
}
