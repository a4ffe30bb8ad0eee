import type { Template } from "./project.js";

/** Each reads variables only, and gives PEM text, a file's path, or nothing. */
export interface TlsPlan {
  ca?: Template;
  cert?: Template;
  key?: Template;
}
