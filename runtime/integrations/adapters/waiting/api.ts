import type { Arguments } from "../../../core/api.js";
import type { CallOptionsOf, ToolSource } from "../tool-source.js";

export type TurnOptions<Source extends ToolSource> = Omit<CallOptionsOf<Source>, "approve">;

export interface ExpiryOption {
  /** How long the turn's questions may be answered. Default one day. */
  expiresInMs?: number | undefined;
}

/** A call that a person must decide. */
export interface TurnQuestion {
  /** The key of its answer. No other question, of any turn, has it. */
  id: string;
  /** The provider's id of the call, if it gave one. */
  callId?: string;
  /** The tool that would run: not an alias, nor `tool_call`. The answer covers its steps. */
  tool: string;
  /** The final arguments, with pins and defaults. */
  args: Arguments;
}

/** Yes or no, by the `id` of each question. */
export type TurnAnswers = Readonly<Record<string, boolean>>;

/** A turn that waits, to be stored as JSON. It is encrypted, under a key that the registry's token store holds. */
export type TurnState = { version: 1; id: string; sealed: string };

export type TurnProgress<Result> =
  | { results: Result[]; questions?: undefined; state?: undefined }
  | { results?: undefined; questions: TurnQuestion[]; state: TurnState };
