import { endOfString } from "./exact-numbers.js";

const QUOTE = 0x22;
/** With this bit set, a square bracket is the brace that faces the same way. */
const AS_BRACE = 0x20;
const [OPENING, CLOSING] = [0x7b, 0x7d];

/** Whether JSON text is nested more than `levels` deep. Reading the text is far quicker than walking its value. */
export function nestsDeeperThan(levels: number, text: string): boolean {
  if (text.length <= levels) return false;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at + 1) - 1;
    else if ((code | AS_BRACE) === CLOSING) depth--;
    else if ((code | AS_BRACE) === OPENING && ++depth > levels) return true;
  }
  return false;
}
