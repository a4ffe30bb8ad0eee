import type { AliasExecution } from "../../catalog/tool.js";
import type { Kind } from "../../context/kind.js";
import { prepareAlias } from "./executor.js";

export const ALIAS: Kind<AliasExecution> = {
  load: async () => prepareAlias,
  reachesMachine: false,
  recordsWrites: true,
  isTimed: false,
};
