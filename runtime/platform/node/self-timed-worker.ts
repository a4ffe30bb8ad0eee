// Deno's `terminate()` waits for a worker to yield, which a runaway job never does. Its `vm` timeout does interrupt
// one. So there a worker's code runs in a context of its own, where the timeout covers its promises too.
import { LIMITS } from "../../core/limits.js";

/** A job that runs out of time gets no answer: the pool's own timer, which started earlier, reports it. */
export const selfTimed = (workerSource: string) => `
  const { parentPort } = require("node:worker_threads");
  const { createContext, runInContext, Script } = require("node:vm");
  const context = createContext({}, { microtaskMode: "afterEvaluate" });
  const step = new Script("step()");
  const port = {
    postMessage: (message) => parentPort.postMessage(message),
    on: (event, listener) =>
      parentPort.on(event, (job) => {
        context.step = () => void listener(job);
        try {
          step.runInContext(context, { timeout: ${LIMITS.transformMs} });
        } catch (thrown) {
          if (thrown?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw thrown;
        } finally {
          context.step = undefined;
        }
      }),
  };
  // A new context has only the language's own globals.
  const own = runInContext("Object.getOwnPropertyNames(globalThis)", context);
  for (const name of Object.getOwnPropertyNames(globalThis))
    if (!own.includes(name)) Object.defineProperty(context, name, { get: () => globalThis[name] });
  // Reading a context's global is slow, so the code finds the language's own in variables.
  const bound = "const { " + own.filter((name) => /^[A-Z]/.test(name)) + " } = globalThis;";
  const start = runInContext("{" + bound + ${JSON.stringify(`(require) => {${workerSource}\n}}`)}, context);
  start((name) => (name === "node:worker_threads" ? { parentPort: port } : require(name)));
`;
