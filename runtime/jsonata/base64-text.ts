import { fromBase64 } from "../core/bytes.js";
import { textOf } from "../core/text.js";

/** `$base64text()`: JSONata's own `$base64decode` reads Latin-1, which garbles most real text. */
export function base64Text(encoded: string | undefined): string | undefined {
  return encoded === undefined ? undefined : textOf(fromBase64(encoded));
}
