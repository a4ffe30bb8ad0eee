import { InterpreterPool } from "../platform/node/worker-pool.js";

export const INTERPRETER = {
  open: () => new InterpreterPool(async () => (await import("./worker-source.js")).workerSource),
  close: (pool: InterpreterPool) => pool.close(),
};
