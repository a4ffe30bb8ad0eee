// Tells `onTrace` what a call does. Each caller first looks at `host.onTrace`, so that no event is built for nobody.
import type { TraceEvent } from "../core/api.js";
import { ToolFailure } from "../core/failure.js";
import type { CallContext } from "./call-context.js";

type Facts = Omit<TraceEvent, "call" | "tool">;

/** A call shares its secrets with the calls that it makes, and with no other. */
const numbers = new WeakMap<object, number>();
let lastNumber = 0;

export function trace({ host, tool, secrets }: CallContext, facts: Facts): void {
  if (!numbers.has(secrets)) numbers.set(secrets, ++lastNumber);
  const event = { call: numbers.get(secrets) as number, tool: tool.name, ...facts };
  // A listener that throws or rejects must not fail the call.
  (async () => host.onTrace?.(event))().catch(() => {});
}

/** Does the work, and tells of it when it ends. Of a failure it tells only the code, as a message may quote anything. */
export async function traced<Value>(
  context: CallContext,
  facts: Facts,
  work: () => Value | Promise<Value>,
  factsOf?: (value: Value) => Partial<Facts> | false,
): Promise<Value> {
  const { clock } = context.control;
  const start = clock.now();
  const tell = (more: Partial<Facts> | false | undefined) =>
    more !== false && trace(context, { ...facts, ms: Math.round(clock.now() - start), ...more });
  try {
    const value = await work();
    tell(factsOf?.(value));
    return value;
  } catch (thrown) {
    tell({ error: thrown instanceof ToolFailure ? thrown.code : "handler_error" });
    throw thrown;
  }
}
