import { lackFailure } from "../platform/lacks.js";

export function readUpload(..._: unknown[]): Uint8Array {
  throw lackFailure("files");
}
