// The part of the plan format for commands and files. As with `plan.ts`, it only ever grows.
import type { EntryPlan, ExecutionBase, ValuePlan } from "./project.js";

export interface CommandPlan extends ExecutionBase {
  type: "command";
  argv: ValuePlan[];
  stdin?: ValuePlan;
  cwd?: ValuePlan;
  /** Not called `env`, which in a plan marks a variable. */
  variables?: EntryPlan[];
  maxOutputBytes?: number;
  /** The transform sees the parsed stdout, and a non-zero exit is an error. */
  parsesStdout?: boolean;
  sandbox?: boolean;
  /** What a script may call. */
  tools?: string[];
}

export type FileOperation = "read" | "parse" | "write" | "patch" | "search" | "list" | "delete";

export interface FileExecutionPlan extends ExecutionBase {
  type: "file";
  op: FileOperation;
  /** `path`, and those of the operation. */
  fields: EntryPlan[];
}
