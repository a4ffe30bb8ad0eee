import { MEGABYTE } from "../../runtime/core/limits.js";

export const SOURCE_LIMITS = {
  fileBytes: 5 * MEGABYTE,
  nesting: 64,
  aliases: 1_000,
  /** What a file's aliases may add to it in all. A few nested ones could otherwise stand for gigabytes. */
  aliasedBytes: 20 * MEGABYTE,
} as const;
