import { useLayoutEffect, useRef } from "preact/hooks";
import type { Preview } from "../protocol.js";
import type { Trial } from "../state/trial.js";
import { Code } from "./parts.js";

const LONGEST = 20_000;

function printed(value: unknown): string {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text;
}

/** A dry run. One of HTTP is shown as it is sent, and any other as the command prints it. */
export function Request({ preview }: { preview: Preview }) {
  if ("refusal" in preview) return <p class="refusal">{preview.refusal}</p>;
  const { method, url, headers, body, ...rest } = Object(preview.request) as Record<string, unknown>;
  if (typeof method !== "string" || typeof url !== "string")
    return <Code label="Request">{printed(preview.request)}</Code>;
  return (
    <Code label="Request">
      <strong>{method}</strong> {url}
      {Object.entries({ ...(headers as object), ...rest }).map(([name, value]) => (
        <span key={name} class="muted">{`\n${name}: ${printed(value)}`}</span>
      ))}
      {body !== undefined && `\n\n${printed(body)}`}
    </Code>
  );
}

export function Confirmation({ asked }: { asked: NonNullable<Trial["question"]["value"]> }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector("button")?.focus();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby="question" onClose={() => asked.answer(dialog.current?.returnValue === "yes")}>
      <h2 id="question">Send this for real?</h2>
      <p class="muted">{asked.question}</p>
      <Request preview={asked.preview} />
      <footer>
        <button type="button" onClick={() => dialog.current?.close()}>
          Cancel
        </button>
        <button type="button" class="primary" onClick={() => dialog.current?.close("yes")}>
          Send it
        </button>
      </footer>
    </dialog>
  );
}
