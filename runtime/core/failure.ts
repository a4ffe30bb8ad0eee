import type { ErrorCode, ToolError } from "./api.js";

/** An expected way for a call to fail. Not an `Error`: nobody reads its stack, and taking one is slow. */
export class ToolFailure implements ToolError {
  readonly code: ErrorCode;
  readonly message: string;
  readonly retryable: boolean;
  readonly status?: number;

  constructor(code: ErrorCode, message: string, details: { retryable?: boolean; status?: number } = {}) {
    this.code = code;
    this.message = message;
    this.retryable = details.retryable ?? false;
    this.status = details.status;
  }

  with({ code = this.code, message = this.message, retryable = this.retryable }: Partial<ToolError>): ToolFailure {
    return new ToolFailure(code, message, { retryable, status: this.status });
  }
}

/** The text of anything that can be thrown. */
export function messageOf(thrown: unknown): string {
  try {
    const message = (thrown as { message?: unknown } | null | undefined)?.message;
    if (typeof message === "string" && message) return message;
    return typeof thrown === "object" && !(thrown instanceof Error) ? JSON.stringify(thrown) : String(thrown);
  } catch {
    return "an error that cannot be shown";
  }
}

export function asFailure(thrown: unknown, code: ErrorCode, context: string): ToolFailure {
  return thrown instanceof ToolFailure ? thrown : new ToolFailure(code, `${context}: ${messageOf(thrown)}`);
}
