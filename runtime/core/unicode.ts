export const NOT_UNICODE = "holds half of a surrogate pair, which cannot be encoded; send valid Unicode";

/** With the `u` flag, only an unpaired surrogate matches. */
export function isWellFormed(text: string): boolean {
  return !/[\ud800-\udfff]/u.test(text);
}
