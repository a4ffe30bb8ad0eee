import type { CommandPlan } from "../../../../runtime/plan/local.js";
import { isCommonSetting, type Kind } from "../../context/kind.js";
import { lowerCommand } from "./command.js";

export const command: Kind<CommandPlan> = {
  keys: ["argv", "stdin", "cwd", "env", "sandbox", "tools"],
  inherits: isCommonSetting,
  lower: (settings, context) => ({ plan: lowerCommand(settings, context) }),
  credentials: () => ({}),
  hints: ({ sandbox }) => [{ destructive: sandbox }],
  toolsetSettings: ({ argv: [program] }) =>
    program && "const" in program ? ["packages"] : ["allowed_commands", "packages"],
  isPaged: () => false,
  runsModelCode: ({ sandbox }) => sandbox === true,
  outline: ({ sandbox, tools }) => ({ sandbox, tools }),
  parts: () => ["commandKind"],
  expressions: () => [],
};
