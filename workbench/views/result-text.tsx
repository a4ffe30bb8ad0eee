import { useMemo } from "preact/hooks";
import { counted } from "../words.js";
import { Code } from "./parts.js";

/** Laying out more would hold up the typing, and nobody reads that far. */
const MOST_SHOWN = 20_000;
const TOKEN = /("(?:[^"\\]|\\.)*":?|[^\s"{}[\],]+)/;

function indented(text: string): string | undefined {
  try {
    return JSON.stringify(JSON.parse(text), null, 2);
  } catch {
    return undefined;
  }
}

const kindOf = (token: string) => (token.endsWith(":") ? "key" : token.startsWith('"') ? "string" : "number");

export function ResultText({ text }: { text: string }) {
  const shown = useMemo(() => {
    const json = indented(text);
    const whole = json ?? text;
    const [half, left] = [MOST_SHOWN / 2, whole.length - MOST_SHOWN];
    // The end says whether the budget cut the result.
    if (left > 0)
      return `${whole.slice(0, half)}\n\n(${counted(left, "character")} not shown here)\n\n${whole.slice(-half)}`;
    if (json === undefined) return text;
    return json.split(TOKEN).map((part, index) =>
      index % 2 === 0 ? (
        part
      ) : (
        <span key={index} class={kindOf(part)}>
          {part}
        </span>
      ),
    );
  }, [text]);
  return <Code label="The result's text">{shown}</Code>;
}
