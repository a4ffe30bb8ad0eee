import { unsupportedKind } from "../../context/unsupported-kind.js";
import type { CommandPlan } from "../../plan/local.js";

export const COMMAND = /* @__PURE__ */ unsupportedKind<CommandPlan>("programs");
