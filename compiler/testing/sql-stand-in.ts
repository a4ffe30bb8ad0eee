// A test of a SQL tool opens no database. Each statement is a request, and takes one response.
import { withPlainNumbers } from "../../runtime/core/json/exact-numbers.js";
import type { SqlStandIn } from "../../runtime/tooling/index.js";
import type { Playback } from "./playback.js";

export function playStatements(playback: Playback): SqlStandIn {
  return ({ text, parameters }, index) => {
    // The last response repeats, but the rows that it says were changed count once in a transaction.
    const isRepeat = index > 0 && playback.requests.length >= playback.replies.length;
    const values = withPlainNumbers(parameters.map(({ value }) => value));
    const request = { method: "", url: new URL("about:blank"), headers: {}, body: undefined, query: text, values };
    const { answer = { rows: [] } } = playback.next(request);
    return isRepeat ? { ...answer, affected: 0 } : answer;
  };
}

/** Without what differs between engines or layouts: the form of a mark or a quoted name, and space outside text. */
function plainStatement(text: string): string {
  const plain = (piece: string) =>
    piece
      .replace(/\$\d+/g, "?")
      .replaceAll("`", '"')
      .replace(/\s+/g, " ")
      .replace(/ ?([(),]) ?/g, "$1");
  const pieces = text
    .replace(/;\s*$/, "")
    .trim()
    .split(/('[^']*')/);
  return pieces.map((piece, index) => (index % 2 === 0 ? plain(piece) : piece)).join("");
}

/** The expected text if the statement is the same, so that a diff shows nothing. */
export function statementLike(expected: string | undefined, seen: string | undefined): string | undefined {
  if (expected === undefined || seen === undefined) return seen;
  return plainStatement(expected) === plainStatement(seen) ? expected : seen.replace(/\s+/g, " ").trim();
}
