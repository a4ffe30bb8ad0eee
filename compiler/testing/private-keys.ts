import { REDACTED } from "../../runtime/result/redaction.js";

/** From a block's first line to its last or, if it is cut short, to the end of its base64. It may be percent-encoded. */
const PRIVATE_KEY =
  /(-----BEGIN[A-Z\d %+]{1,40}PRIVATE[ %20+]{1,3}KEY[A-Z\d %+]{0,8}-----)((?:(?!-----BEGIN).){0,20000}?(?=-----END)|(?:[\w+/=%\s]|\\+[nrt/]){0,20000})/gs;

/** Whoever's key it is. Text that only mentions such a block, as a manual does, is kept. */
export const withoutPrivateKeys = (text: string) =>
  text.replace(PRIVATE_KEY, (block, start, body) => (/[A-Za-z\d+/%]{32}/.test(body) ? start + REDACTED : block));
