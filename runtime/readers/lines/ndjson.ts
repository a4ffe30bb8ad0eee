import { parseKeepingDigits } from "../../core/json/exact-numbers.js";
import { decodeText } from "../decode.js";
import { type LineFormat, malformedLine, readItems } from "./line-format.js";

export const format: LineFormat = (emit) => ({
  line(text, number) {
    // Besides the blank lines that keep a stream alive, this drops the BOM of each file that was joined to another.
    const json = text.trim();
    if (json === "") return;
    try {
      emit(parseKeepingDigits(json));
    } catch {
      throw malformedLine(number, json, "is not valid JSON, and NDJSON has one whole value on each line");
    }
  },
});

export const read = (bytes: Uint8Array, contentType: string) => readItems(format, decodeText(bytes, contentType));
