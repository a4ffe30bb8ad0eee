import { expect, test } from "vitest";
import { parseKeepingDigits } from "../../../dist/runtime/core/json/exact-numbers.js";

test.each(["9007199254740993", "-9007199254740993", "12345678901234567890"])(
  "%s keeps its digits at any offset",
  (digits) => {
    for (let offset = 0; offset <= 40; offset++) {
      expect(parseKeepingDigits(" ".repeat(offset) + digits)).toBe(digits);
      expect(parseKeepingDigits(`[${" ".repeat(offset)}${digits},7]`)).toEqual([digits, 7]);
    }
  },
);
