import type { HandlerExecution } from "../../catalog/tool.js";
import type { Kind } from "../../context/kind.js";
import { prepareHandler } from "./executor.js";

export const HANDLER: Kind<HandlerExecution> = {
  load: async () => prepareHandler,
  reachesMachine: true,
  recordsWrites: false,
  isTimed: true,
};
