import type { Kinds } from "../context/kind.js";
import { ALIAS } from "./alias/kind.js";
import { COMMAND } from "./command/kind.js";
import { EXPRESSION } from "./expression/kind.js";
import { FILE } from "./file/kind.js";
import { HANDLER } from "./handler/kind.js";
import { HTTP } from "./http/kind.js";
import { STEPS } from "./steps/kind.js";

export const KINDS: Kinds = {
  http: HTTP,
  expression: EXPRESSION,
  steps: STEPS,
  command: COMMAND,
  file: FILE,
  handler: HANDLER,
  alias: ALIAS,
};
