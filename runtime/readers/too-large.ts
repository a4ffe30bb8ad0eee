import { ToolFailure } from "../core/failure.js";
import { describeBytes } from "../core/quantities.js";

export function tooLarge(limit: number): ToolFailure {
  const message = `The reply is larger than the limit of ${describeBytes(limit)} (max_response_size). Ask for less.`;
  return new ToolFailure("response_too_large", message);
}
