import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { editorOf } from "../editor/editor.js";
import { unkept } from "../state/drafts.js";
import { type OpenFile, openFile } from "../state/open-file.js";
import { overview } from "../state/project.js";
import { TOOLS_LINK } from "../state/route.js";
import { connection } from "../state/server.js";
import { type Trial, trialOf } from "../state/trial.js";
import { MODIFIER } from "../words.js";
import { Conflict } from "./conflict.js";
import { HeldNotice } from "./held-notice.js";
import { Banner, Empty, useShortcut } from "./parts.js";
import { Problems } from "./problems.js";
import { TestStatus } from "./test-status.js";
import { TryPanel } from "./try-panel.js";

function download(file: OpenFile): void {
  const href = URL.createObjectURL(new Blob([file.text.peek()], { type: "application/yaml" }));
  Object.assign(document.createElement("a"), { href, download: file.path.split("/").at(-1) }).click();
  URL.revokeObjectURL(href);
}

function Toolbar({ trial }: { trial: Trial }) {
  const { file } = trial;
  const isEdited = file.isEdited.value;
  const canSave = connection.value === "up" && !file.hasConflict.value;
  const hasCall = trial.call.value !== undefined;
  const canTest = canSave && hasCall && !trial.isBroken.value;
  const cut = file.path.lastIndexOf("/") + 1;
  useShortcut("s", () => void file.save());
  return (
    <header class="toolbar">
      <h1>
        <span class="faint">{file.path.slice(0, cut)}</span>
        {file.path.slice(cut)}
      </h1>
      <span class={`pill ${isEdited ? "warning" : ""}`} role="status">
        {isEdited ? "Unsaved" : "Saved"}
      </span>
      <span class="spacer" />
      {isEdited && (connection.value !== "up" || unkept.value.has(file.path)) && (
        <button type="button" onClick={() => download(file)}>
          Download
        </button>
      )}
      {isEdited && (
        <button type="button" class="quiet" onClick={() => file.discard()}>
          Discard
        </button>
      )}
      <button type="button" aria-disabled={!isEdited || !canSave} title={`${MODIFIER}S`} onClick={() => file.save()}>
        Save
      </button>
      {trial.tool.value && (
        <button
          type="button"
          class={canTest && trial.result.value?.ok ? "primary" : ""}
          aria-disabled={!canTest || trial.isSavingTest.value}
          title={hasCall ? "Save the file, with this call as a test" : "Send a call first"}
          onClick={() => canTest && trial.saveAsTest()}
        >
          Save as a test
        </button>
      )}
    </header>
  );
}

function Notices({ file }: { file: OpenFile }) {
  const notice = file.notice.value;
  return (
    <>
      {file.hasConflict.value && <Conflict file={file} />}
      {unkept.value.has(file.path) && (
        <Banner tone="warning">This edit is too large for the browser to keep. Save it before you leave.</Banner>
      )}
      {notice && (
        <Banner tone={notice.tone}>
          <div>
            {notice.lines.map((line) => (
              <p key={line}>{line}</p>
            ))}
          </div>
          {notice.undo && (
            <button type="button" onClick={notice.undo}>
              Undo
            </button>
          )}
          <button type="button" class="quiet" onClick={() => (file.notice.value = undefined)}>
            Dismiss
          </button>
        </Banner>
      )}
      <HeldNotice />
    </>
  );
}

function Editor({ trial }: { trial: Trial }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current?.replaceChildren(editorOf(trial).dom), [trial]);
  return <div class="editor" ref={holder} />;
}

/** Renders nothing, so that a keystroke redraws nothing else. */
function Inspector({ trial, tool }: { trial: Trial; tool: string | undefined }) {
  const { text, values } = trial.file;
  useEffect(() => {
    trial.choose(tool);
    void trial.inspect();
  }, [trial, tool, text.value, values.value, trial.call.value, overview.value?.revision]);
  return null;
}

export function FilePage({ path, tool }: { path: string; tool: string | undefined }) {
  const file = openFile(path);
  const trial = trialOf(file);
  useEffect(() => void file.reread(), [file, overview.value?.revision]);
  if (!file.disk.value && !file.isEdited.value) {
    const why = file.disk.value === null ? `There is no ${path}` : file.notice.value?.lines[0];
    return (
      <Empty title={why ?? "Opening…"}>
        {why && <a href={TOOLS_LINK}>Back to all tools</a>}
        {file.discarded.value !== undefined && (
          <button type="button" onClick={() => file.edit(file.discarded.value ?? "")}>
            Bring back what I discarded
          </button>
        )}
      </Empty>
    );
  }
  const holdsTools = path.includes("/") && !/\/_service\.ya?ml$/i.test(path);
  return (
    <>
      <Inspector trial={trial} tool={tool} />
      <Toolbar trial={trial} />
      <Notices file={file} />
      <div class="bench">
        <section class="source" aria-label="Edit">
          <Editor trial={trial} />
          <div class="verdict">
            <Problems trial={trial} />
            <TestStatus trial={trial} />
          </div>
        </section>
        {holdsTools && <TryPanel trial={trial} />}
      </div>
    </>
  );
}
