// A wrapped line goes on under its own indentation, which in YAML is its meaning.
import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const indents = new MatchDecorator({
  regexp: /^ *\S/g,
  decorate: (add, from, to) => {
    const hang = `${to - from + 1}ch`;
    add(
      from,
      from,
      Decoration.line({ attributes: { style: `padding-left: calc(6px + ${hang}); text-indent: -${hang}` } }),
    );
  },
});

export const hangingIndent = [
  EditorView.lineWrapping,
  ViewPlugin.define(
    (view) => ({
      decorations: indents.createDeco(view),
      update(update: ViewUpdate) {
        if (update.docChanged || update.viewportChanged) this.decorations = indents.createDeco(update.view);
      },
    }),
    { decorations: ({ decorations }) => decorations },
  ),
];
