// What the web platform lacks, in the words that a listing and a call both use.
import type { Reason } from "../core/api.js";
import { ToolFailure } from "../core/failure.js";

const ELSEWHERE = "Run it on Node, Bun or Deno, or leave it out with disabledTools.";
const OPT_IN = "To accept that, create the registry with allowUnboundedWork: true.";

const LACKS = {
  programs: ["runs a program, which the web platform cannot do", ELSEWHERE],
  databases: ["queries a database, and the web platform has no driver for one", ELSEWHERE],
  files: ["needs files, which the web platform does not have", ELSEWHERE],
  connections: [
    "sets tls or socket, which cannot be applied on the web platform or with the fetch or dispatcher option",
    "Run it on Node, Bun or Deno without those options, or remove the setting and make the connection in your own fetch.",
  ],
  interpreter: ["needs the JSONata interpreter, whose time and memory the web platform cannot limit", OPT_IN],
  html: ["reads HTML, and the web platform cannot limit the time and memory that this takes", OPT_IN],
} as const;

export type Lack = keyof typeof LACKS;

export function lackReason(tool: string, lack: Lack): Reason {
  const [why, hint] = LACKS[lack];
  return { code: "unsupported_platform", message: `${tool} ${why}.`, hint };
}

export function lackFailure(lack: Lack): ToolFailure {
  const { message, hint } = lackReason("This call", lack);
  return new ToolFailure("unavailable", `${message} ${hint}`);
}
