import type { CallContext } from "../context/call-context.js";
import type { Soon } from "../core/soon.js";
import type { ExecutionBase } from "../plan/project.js";
import type { RenderInput } from "../templates/template.js";
import { computeValues } from "./evaluate.js";

/** Renders an execution once its `$expr` values are known. */
export function withComputed<Result>(
  { expressions }: ExecutionBase,
  context: CallContext,
  render: (input: RenderInput) => Soon<Result>,
): Soon<Result> {
  const inputWith = (computed?: unknown[]) => ({
    args: context.args,
    env: context.env,
    problems: context.problems,
    context: context.context,
    origins: context.origins,
    computed,
  });
  if (!expressions || context.isRefused) return render(inputWith());
  return computeValues(expressions, context).then(
    (computed) => render(inputWith(computed)),
    (thrown: unknown) => {
      // An argument that a template refuses is the likelier cause, and one that the caller can fix.
      const rendered = render(inputWith());
      if (!context.problems.some(({ path }) => path.length > 0)) throw thrown;
      return rendered;
    },
  );
}
