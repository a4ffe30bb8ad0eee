import type { Execution } from "../catalog/tool.js";
import type { CallContext } from "../context/call-context.js";
import { prepareAlias } from "./alias/executor.js";
import { prepareHandler } from "./handler/executor.js";

export interface PreparedCall {
  run(): Promise<unknown>;
  /** What `run` would do. Absent when `run` only passes the call on, to a tool that has its own preview. */
  preview?(): unknown;
}

/** Renders a call without any effect on the world, adding what it refuses to `context.problems`. */
export type Executor<Plan = Execution> = (plan: Plan, context: CallContext) => PreparedCall | Promise<PreparedCall>;

type Loaders = { [Plan in Execution as Plan["type"]]: () => Promise<Executor<Plan>> };

const LOADERS: Loaders = {
  http: async () => (await import("./http/executor.js")).prepareHttp,
  expression: async () => (await import("./expression/executor.js")).prepareExpression,
  steps: async () => (await import("./steps/executor.js")).prepareSteps,
  command: async () => (await import("./command/executor.js")).prepareCommand,
  file: async () => (await import("./file/executor.js")).prepareFile,
  handler: async () => prepareHandler,
  alias: async () => prepareAlias,
};

/** Code only, like the module cache that it spares a trip to. */
const loaded = new Map<string, Executor>();

export function executorFor({ type }: Execution): Executor | Promise<Executor> {
  return (
    loaded.get(type) ??
    LOADERS[type]().then((executor) => {
      loaded.set(type, executor as Executor);
      return executor as Executor;
    })
  );
}
