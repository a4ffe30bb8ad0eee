// A model writes patterns, globs and .gitignore files, and any of them can backtrack without end.
import { createContext, Script } from "node:vm";
import { ToolFailure } from "../../core/failure.js";

export const MATCHING_MS = 500;

let runner: { script: Script; context: { work?: () => void } } | undefined;

/** Whether the work came to its end in time. It may be stopped anywhere, so it must hold nothing open. */
export function finishesIn(timeout: number, work: () => void): boolean {
  runner ??= { script: new Script("work()"), context: createContext({}) };
  const { script, context } = runner;
  context.work = work;
  try {
    script.runInContext(context, { timeout });
    return true;
  } catch (thrown) {
    // A pattern can also run out of stack.
    if ((thrown as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT" || thrown instanceof RangeError)
      return false;
    throw thrown;
  } finally {
    context.work = undefined;
  }
}

export const tooSlow = (what: string) =>
  new ToolFailure("invalid_arguments", `${what} took more than ${MATCHING_MS} ms to match. Use a simpler one.`);
