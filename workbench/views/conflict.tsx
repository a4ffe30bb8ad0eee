import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { OpenFile } from "../state/open-file.js";
import { ask } from "../state/server.js";
import { Banner, Code } from "./parts.js";

const TONES: Record<string, string> = { "+": "added", "-": "removed", "@": "faint" };

export function Conflict({ file }: { file: OpenFile }) {
  const lines = useSignal<string[] | undefined>(undefined);
  const isComparing = useSignal(false);
  const [disk, text] = [file.disk.value, file.text.value];
  useEffect(() => {
    if (isComparing.value)
      void file.attempt(async () => (lines.value = (await ask("compare", { path: file.path, text })).lines));
  }, [isComparing.value, file, disk, text, lines]);
  return (
    <>
      <Banner tone="warning">
        <p>
          <strong>This file {disk ? "changed" : "was deleted"} on disk</strong> while you were editing it. Your edit is
          still here, and is not saved.
        </p>
        {disk && (
          <button
            type="button"
            aria-expanded={isComparing.value}
            onClick={() => (isComparing.value = !isComparing.value)}
          >
            Compare
          </button>
        )}
        <button type="button" onClick={() => file.discard()}>
          {disk ? "Use the file on disk" : "Drop my edit"}
        </button>
        <button type="button" onClick={() => file.overrule()}>
          {disk ? "Replace it with mine" : "Save mine"}
        </button>
      </Banner>
      {isComparing.value && lines.value && (
        <div class="comparison">
          <Code label="Differences">
            <span class="removed">− only on disk{"\n"}</span>
            <span class="added">+ only in your edit{"\n"}</span>
            {lines.value.map((line, index) => (
              <span key={index} class={TONES[line[0] ?? ""]}>{`${line}\n`}</span>
            ))}
          </Code>
        </div>
      )}
    </>
  );
}
