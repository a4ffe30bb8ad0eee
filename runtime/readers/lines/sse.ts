import { createParser } from "eventsource-parser";
import type { ToolFailure } from "../../core/failure.js";
import { compact } from "../../core/json/value.js";
import { decodeText, jsonOrText } from "../decode.js";
import { type LineFormat, malformedLine, readItems } from "./line-format.js";

export const format: LineFormat = (emit) => {
  let last = { text: "", number: 0, isEnded: true };
  let hasEvents = false;
  let stray: ToolFailure | undefined;
  const parser = createParser({
    onEvent({ event, data: text, id }) {
      const data = jsonOrText(text);
      if (!last.isEnded && data === text && /^\s*[[{]/.test(text))
        throw malformedLine(last.number, last.text, "stops in the middle of an event's JSON");
      hasEvents = true;
      emit(compact({ event, data, id }));
    },
    onError({ type }) {
      if (type === "unknown-field")
        stray ??= malformedLine(last.number, last.text, "is no part of a server-sent event");
    },
  });
  return {
    line(text, number, isEnded) {
      last = { text, number, isEnded };
      parser.feed(`${text}\n`);
    },
    end() {
      // A browser drops a last event that no blank line follows, as it would reconnect for it. Here it would be lost.
      parser.feed("\n");
      // The standard skips unknown fields, by which a sign-in page would be an empty list.
      if (stray && !hasEvents) throw stray;
    },
  };
};

export const read = (bytes: Uint8Array, contentType: string) => readItems(format, decodeText(bytes, contentType));
