import { messageOf } from "../../runtime/core/failure.js";

/** A file system error without its absolute path. */
export function causeOf(thrown: unknown): string {
  return messageOf(thrown).replace(/^\w+: |, \w+(?: '.*)?$/gs, "");
}
