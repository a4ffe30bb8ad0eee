import { lackFailure } from "../../../platform/lacks.js";

export function prepareDownload(..._: unknown[]): never {
  throw lackFailure("files");
}
