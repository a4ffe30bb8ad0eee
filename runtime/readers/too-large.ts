import { ToolFailure } from "../core/failure.js";
import { describeBytes } from "../core/quantities.js";

export const ASK_FOR_LESS = " Ask for less.";

export function tooLarge(limit: number): ToolFailure {
  const message = `The reply is larger than the limit of ${describeBytes(limit)} (max_response_size).${ASK_FOR_LESS}`;
  return new ToolFailure("response_too_large", message);
}
