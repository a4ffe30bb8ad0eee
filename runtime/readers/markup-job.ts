import { messageOf } from "../core/failure.js";
import type { Answer, Job } from "../platform/worker-protocol.js";

export function answerWith(convert: (text: string, address: string) => unknown, { json }: Job): Answer {
  const [text, address] = JSON.parse(json) as [string, string];
  try {
    return { json: JSON.stringify(convert(text, address)) };
  } catch (thrown) {
    // The XML reader goes on to quote the document, which could cut a secret in half.
    return {
      error: thrown instanceof RangeError ? "it is nested too deeply" : (messageOf(thrown).split("\n")[0] as string),
    };
  }
}
