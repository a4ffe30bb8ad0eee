import { unsupportedKind } from "../../context/unsupported-kind.js";
import type { FileExecutionPlan } from "../../plan/local.js";

export const FILE = /* @__PURE__ */ unsupportedKind<FileExecutionPlan>("files");
