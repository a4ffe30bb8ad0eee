import type { CallControl } from "../call/call-control.js";
import type { CallContext } from "./call-context.js";

/** Makes tokens from one set of credentials, by logging in or by signing. */
export interface TokenSource {
  /** Sources with the same identity share their token. It holds the credentials. */
  identity: string;
  /** Whether the identity holds something that nobody can guess, and so can seal a stored token or a cursor. */
  isSecret: boolean;
  /** `control` belongs to no one call, as several may wait for the token. */
  issue(control: CallControl): Promise<{ accessToken: string; lifetimeMs: number }>;
}

export type OpenTokenSource<Plan> = (plan: Plan, context: CallContext) => Promise<TokenSource>;
