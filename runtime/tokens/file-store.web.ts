import type { TokenStore } from "../core/api.js";

export function fileTokenStore(_projectFolder: string): TokenStore {
  throw new TypeError(
    "fileTokenStore needs files, which the web platform does not have. Give a tokenStore of your own.",
  );
}
