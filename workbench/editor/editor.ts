import { acceptCompletion, autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, foldGutter, foldKeymap } from "@codemirror/language";
import { type Diagnostic as Mark, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { effect } from "@preact/signals";
import type { Diagnostic } from "../protocol.js";
import { ask } from "../state/server.js";
import type { Trial } from "../state/trial.js";
import { hangingIndent } from "./hanging-indent.js";
import { theme } from "./theme.js";

const fromOutside = Annotation.define<true>();

function rangeOf({ line, column, excerpt }: Diagnostic, doc: Text): { from: number; to: number } {
  const { from: lineStart, to: lineEnd } = doc.line(Math.min(line, doc.lines));
  const from = Math.min(lineStart + column - 1, lineEnd);
  return { from, to: excerpt ? Math.min(from + excerpt.end - excerpt.start, lineEnd) : lineEnd };
}

const markOf = (problem: Diagnostic, doc: Text): Mark => ({
  ...rangeOf(problem, doc),
  severity: problem.severity,
  message: `${problem.message}\n${problem.hint}`,
});

/** Replaces only what differs, so that the cursor and the folds stay. */
function showText(view: EditorView, text: string): void {
  const shown = view.state.doc.toString();
  if (shown === text) return;
  const shortest = Math.min(shown.length, text.length);
  let [start, end] = [0, 0];
  while (start < shortest && shown[start] === text[start]) start++;
  while (end < shortest - start && shown.at(-1 - end) === text.at(-1 - end)) end++;
  view.dispatch({
    changes: { from: start, to: shown.length - end, insert: text.slice(start, text.length - end) },
    annotations: [fromOutside.of(true), isolateHistory.of("full")],
    effects: view.hasFocus ? [] : EditorView.scrollIntoView(start, { y: "nearest", yMargin: 100 }),
  });
}

const completionsFor =
  ({ file, tool, call }: Trial): CompletionSource =>
  async (context) => {
    if (!context.explicit && !context.matchBefore(/[\w.`$]|\{\{/)) return null;
    const input = {
      path: file.path,
      text: context.state.doc.toString(),
      offset: context.pos,
      tool: tool.peek()?.name,
      call: call.peek()?.id,
    };
    return ask("complete", input).then(
      (found) => ({ ...found, validFor: /^\w*$/ }),
      () => null,
    );
  };

function createEditor(trial: Trial): EditorView {
  const { file } = trial;
  const view = new EditorView({
    doc: file.text.peek(),
    extensions: [
      EditorView.cspNonce.of(document.querySelector("script")?.nonce ?? ""),
      EditorView.contentAttributes.of({ "aria-label": file.path }),
      lineNumbers(),
      foldGutter(),
      highlightActiveLine(),
      history(),
      yaml(),
      bracketMatching(),
      hangingIndent,
      theme,
      autocompletion({ override: [completionsFor(trial)], icons: false }),
      // Tab is left to move the focus, and Mod-Enter to send.
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "F8", run: nextDiagnostic },
        ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
        ...historyKeymap,
        ...searchKeymap,
        ...foldKeymap,
      ]),
      EditorView.updateListener.of(({ transactions, state }) => {
        if (transactions.some((made) => made.docChanged && !made.annotation(fromOutside)))
          file.edit(state.doc.toString());
      }),
    ],
  });
  // Signals may change while the view is updating, when it takes no transaction.
  file.text.subscribe(() => queueMicrotask(() => showText(view, file.text.peek())));
  effect(() => {
    const inspection = trial.inspection.value;
    queueMicrotask(() => {
      if (inspection?.text !== file.text.peek()) return;
      const own = inspection.problems.filter((problem) => problem.file === file.path);
      view.dispatch(
        setDiagnostics(
          view.state,
          own.map((problem) => markOf(problem, view.state.doc)),
        ),
      );
    });
  });
  return view;
}

/** One for each file and for the life of the page, so that undo survives a look at another file. */
const editors = new WeakMap<Trial, EditorView>();

export function editorOf(trial: Trial): EditorView {
  if (!editors.has(trial)) editors.set(trial, createEditor(trial));
  return editors.get(trial) as EditorView;
}

export function goTo(view: EditorView, problem: Diagnostic): void {
  view.dispatch({ selection: { anchor: rangeOf(problem, view.state.doc).from }, scrollIntoView: true });
  view.focus();
}
