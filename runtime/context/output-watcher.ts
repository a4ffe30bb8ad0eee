import type { ExpressionPlan } from "../plan/project.js";
import type { CallContext } from "./call-context.js";

/** Lets tools for authors see what goes into `output` and what comes of it. Nothing here is redacted. */
export interface OutputWatcher {
  /** A decoded reply, a page, or with `isItems` some items of a stream. */
  read(context: CallContext, subject: { body: unknown; status?: number }, isItems?: boolean): void;
  /** A transform's value for each input, with undefined for no match. */
  transformed(context: CallContext, plan: ExpressionPlan, inputs: unknown[], values: unknown[]): void;
}
