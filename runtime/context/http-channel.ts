// How another kind speaks its own protocol over HTTP, with a service's credentials and under the web policy.
import type { CallControl } from "../call/call-control.js";
import type { Write } from "../call/writes.js";
import type { ToolFailure } from "../core/failure.js";
import type { HttpPlan } from "../plan/project.js";
import type { ReplyHeaders } from "../platform/network.js";
import type { CallContext } from "./call-context.js";

export interface ChannelRequest {
  method: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  body?: string;
  /** With one, the request is sent again only if it was turned away. */
  write?: Write | undefined;
  /** Takes the body of a 2xx reply while it arrives. The connection is closed if it leaves some unread. */
  read(headers: ReplyHeaders, body: AsyncIterable<Uint8Array>): Promise<void>;
}

/** A reply whose status is no success. */
export interface ChannelRefusal {
  failure: ToolFailure;
  status: number;
  text: string;
  /** The token is good, and not enough for this request. */
  lacksScope: boolean;
}

/** One call's way to an address. */
export interface HttpChannel {
  /** Equal only for calls that reach the same address as the same client and user, under the same sign-in. */
  identify(): Promise<string>;
  preview(): object;
  /** It may outlast the call, under a `control` of its own. */
  send(request: ChannelRequest, control: CallControl): Promise<ChannelRefusal | undefined>;
}

/** Sends nothing, and adds what it refuses to `context.problems`. */
export type OpenChannel = (plan: HttpPlan, context: CallContext) => HttpChannel;
