import { expect, test } from "vitest";
import { readingsOf } from "../../../dist/runtime/result/decodings.js";

const escaped = (bytes) => bytes.map((byte) => `%${byte.toString(16)}`).join("");

function characterOf(written) {
  try {
    return decodeURIComponent(written);
  } catch {
    return "\ufffd";
  }
}

test("percent escapes in the shape of UTF-8 read as their character, or as U+FFFD if they have none", () => {
  // The first two bytes decide whether a sequence is valid.
  const sequences = [];
  for (let first = 0xc0; first <= 0xf4; first++) {
    const rest = first < 0xe0 ? [] : first < 0xf0 ? [0xbf] : [0x80, 0xbf];
    for (let second = 0x80; second <= 0xbf; second++) sequences.push(escaped([first, second, ...rest]));
  }
  const expected = sequences.map(characterOf).join(" ");
  for (const text of [sequences.join(" "), sequences.join(" ").toUpperCase()])
    expect(readingsOf(text).at(-1).text).toBe(expected);
});
