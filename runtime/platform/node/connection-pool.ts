// undici's Agent is not used. It has no bound over all origins, and a request cannot leave its queue. It also forgets
// an origin's pool while that still has work, after which neither its cap nor `destroy` reaches those connections.
import type { Dispatcher } from "undici";
import type { CallControl } from "../../call/call-control.js";
import { WaitingLine } from "../../call/waiting-line.js";
import { counted } from "../../core/quantities.js";

/** Over all origins, idle ones included: half of the 1,024 open files that many systems allow. */
const MOST_CONNECTIONS = 512;
/** The last quarter of them is for origins with fewer requests than this, so that stalled ones hold up no others. */
const FEW_REQUESTS = 8;

/** A way to reach origins. Gives a dispatcher that has one socket at most. */
export type Route = (origin: string) => Dispatcher;

/** `sending` names the call that the request belongs to, which lets it leave the line when that call is stopped. */
type Handler = Dispatcher.DispatchHandler & { sending?: { control: CallControl } };

interface Origin {
  name: string;
  requests: number;
  /** The one used last is at the end. */
  idle: Connection[];
  line: WaitingLine;
}

interface Connection {
  origin: Origin;
  route: Route;
  dispatcher: Dispatcher;
  /** The pool's count of returns when it was last given back, or Infinity while it is lent. */
  idleSince: number;
}

/** Passes a reply on, and reports once that its connection is free. */
class Loan implements Dispatcher.DispatchHandler {
  #isOver = false;

  constructor(
    readonly handler: Handler,
    readonly giveBack: (reusable: boolean) => void,
  ) {}

  #end(reusable: boolean): void {
    // undici has yet to finish with this request. Node's `queueMicrotask` costs several times as much as a promise.
    if (!this.#isOver) Promise.resolve(reusable).then(this.giveBack);
    this.#isOver = true;
  }

  onRequestStart(controller: Dispatcher.DispatchController, context: unknown): void {
    this.handler.onRequestStart?.(controller, context);
  }

  onResponseStart(...details: Parameters<NonNullable<Handler["onResponseStart"]>>): void {
    this.handler.onResponseStart?.(...details);
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.handler.onResponseData?.(controller, chunk);
  }

  onResponseEnd(...details: Parameters<NonNullable<Handler["onResponseEnd"]>>): void {
    this.#end(true);
    this.handler.onResponseEnd?.(...details);
  }

  onResponseError(controller: Dispatcher.DispatchController, error: Error): void {
    this.#end(false);
    this.handler.onResponseError?.(controller, error);
  }
}

const refuse = (handler: Handler, why: string) => handler.onResponseError?.(undefined as never, new Error(why));

/** Lends each request a connection, within a cap for each origin and one over all. Other requests wait in order. */
export class ConnectionPool {
  readonly #mostForOne: number;
  readonly #most: number;
  readonly #origins = new Map<string, Origin>();
  /** Origins that have requests in line. They take turns. */
  readonly #waiting = new Set<Origin>();
  /** Lent and idle alike: a set that changed with each request would be rebuilt each time. */
  readonly #connections = new Set<Connection>();
  #lent = 0;
  #returns = 0;
  #closed = false;

  constructor(mostForOne: number) {
    this.#mostForOne = mostForOne;
    this.#most = Math.max(MOST_CONNECTIONS, 2 * mostForOne);
  }

  dispatch(route: Route, options: Dispatcher.DispatchOptions, handler: Handler): void {
    const name = String(options.origin);
    const origin = this.#origins.get(name) ?? { name, requests: 0, idle: [], line: new WaitingLine() };
    this.#origins.set(name, origin);
    if (this.#closed) refuse(handler, "the registry was closed");
    else if (origin.line.size === 0 && this.#hasRoom(origin)) this.#send(origin, route, options, handler);
    else this.#wait(origin, handler, () => this.#send(origin, route, options, handler));
  }

  #hasRoom({ requests }: Origin): boolean {
    return requests < this.#mostForOne && this.#lent < this.#most * (requests < FEW_REQUESTS ? 1 : 0.75);
  }

  #wait(origin: Origin, handler: Handler, send: () => void): void {
    this.#waiting.add(origin);
    origin.line.join({
      control: handler.sending?.control,
      explain: (timeout) => {
        const limit =
          origin.requests < this.#mostForOne
            ? "other origins were using the rest"
            : `max_connections allows ${counted(this.#mostForOne, "request")} at a time`;
        return timeout.with({ message: `${timeout.message} It was waiting for a connection: ${limit}.` });
      },
      enter: () => (this.#closed ? refuse(handler, "the registry was closed") : send()),
      leave: () => {
        if (origin.line.size === 0) this.#waiting.delete(origin);
        this.#forgetIfUnused(origin);
        refuse(handler, "the call was stopped");
      },
    });
  }

  #send(origin: Origin, route: Route, options: Dispatcher.DispatchOptions, handler: Handler): void {
    origin.requests++;
    const connection = this.#reuse(origin, route) ?? this.#open(origin, route);
    this.#lent++;
    connection.dispatcher.dispatch(options, new Loan(handler, (reusable) => this.#takeBack(connection, reusable)));
  }

  #reuse(origin: Origin, route: Route): Connection | undefined {
    const connection = origin.idle.findLast((idle) => idle.route === route);
    if (connection) this.#wake(connection);
    return connection;
  }

  #wake(connection: Connection): void {
    const { idle } = connection.origin;
    if (idle[idle.length - 1] === connection) idle.pop();
    else idle.splice(idle.lastIndexOf(connection), 1);
    connection.idleSince = Infinity;
  }

  #longestIdle(): Connection | undefined {
    let longest: Connection | undefined;
    for (const connection of this.#connections)
      if (connection.idleSince < (longest?.idleSince ?? Infinity)) longest = connection;
    return longest;
  }

  #discard(connection: Connection): void {
    this.#connections.delete(connection);
    connection.dispatcher.destroy();
  }

  /** At either cap, an idle connection makes way. */
  #open(origin: Origin, route: Route): Connection {
    const isAtOwnCap = origin.requests + origin.idle.length > this.#mostForOne;
    const spare = isAtOwnCap ? origin.idle[0] : this.#connections.size >= this.#most && this.#longestIdle();
    if (spare) {
      this.#wake(spare);
      this.#discard(spare);
      this.#forgetIfUnused(spare.origin);
    }
    const connection = { origin, route, dispatcher: route(origin.name), idleSince: Infinity };
    this.#connections.add(connection);
    return connection;
  }

  #takeBack(connection: Connection, reusable: boolean): void {
    if (this.#closed) return;
    const { origin } = connection;
    this.#lent--;
    origin.requests--;
    if (reusable) {
      origin.idle.push(connection);
      connection.idleSince = this.#returns++;
    } else this.#discard(connection);
    if (this.#waiting.size > 0) this.#admit();
    this.#forgetIfUnused(origin);
  }

  #admit(): void {
    for (const origin of this.#waiting) {
      if (this.#lent >= this.#most) return;
      if (!this.#hasRoom(origin)) continue;
      this.#waiting.delete(origin);
      origin.line.admitNext();
      if (origin.line.size > 0) this.#waiting.add(origin);
    }
  }

  #forgetIfUnused({ name, requests, idle, line }: Origin): void {
    if (requests + idle.length + line.size === 0) this.#origins.delete(name);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const { line } of this.#waiting) while (line.admitNext());
    await Promise.allSettled([...this.#connections].map(({ dispatcher }) => dispatcher.destroy()));
  }
}
