/** A value that is usually at hand. Awaiting it all the same would cost each call several trips through the task queue. */
export type Soon<Value> = Value | Promise<Value>;

export function andThen<Value, Next>(value: Soon<Value>, next: (value: Value) => Soon<Next>): Soon<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}
