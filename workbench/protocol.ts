export type * from "../compiler/cli/workbench/protocol.js";
