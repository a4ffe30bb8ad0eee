import { useMemo } from "preact/hooks";
import { Code } from "./parts.js";

/** Past this, colours would cost more than they help. */
const MOST_COLOURED = 20_000;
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
    if (json === undefined || json.length > MOST_COLOURED) return json ?? text;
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
