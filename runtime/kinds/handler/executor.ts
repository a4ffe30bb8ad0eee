import type { HandlerExecution } from "../../catalog/tool.js";
import { plainContext } from "../../context/call-context.js";
import type { Executor } from "../../context/kind.js";
import { messageOf, ToolFailure } from "../../core/failure.js";
import { parseKeepingDigits, withPlainNumbers } from "../../core/json/exact-numbers.js";

/** What user code returned, as JSON would carry it. */
export function asJsonData(value: unknown): unknown {
  try {
    return JSON.parse(
      JSON.stringify(value, (_, field) => (typeof field === "bigint" ? String(field) : field)) ?? "null",
    );
  } catch (thrown) {
    throw new ToolFailure("handler_error", `The result is not a JSON value: ${messageOf(thrown)}`);
  }
}

/** Handlers ported from Hermes return JSON text; passing it on as a string would encode it twice. */
function readResult(value: unknown): unknown {
  if (typeof value !== "string") return asJsonData(value);
  try {
    return /^\s*[[{]/.test(value) ? parseKeepingDigits(value) : value;
  } catch {
    return value;
  }
}

export const prepareHandler: Executor<HandlerExecution> = ({ run }, call) => ({
  preview: () => ({ type: "handler", args: withPlainNumbers(call.args) }),
  async run() {
    const { args, env, config, control } = call;
    const context = {
      env,
      config,
      context: plainContext(call),
      get signal() {
        return control.signal;
      },
    };
    return readResult(await run(withPlainNumbers(args), context));
  },
});
