// Colours come from the page's variables, so the editor follows light and dark with it.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const highlighting = HighlightStyle.define([
  { tag: [tags.propertyName, tags.definition(tags.propertyName)], color: "var(--key)" },
  { tag: [tags.string, tags.special(tags.string)], color: "var(--string)" },
  { tag: [tags.labelName, tags.typeName, tags.keyword], color: "var(--number)" },
  { tag: [tags.comment, tags.meta, tags.punctuation, tags.separator], color: "var(--faint)" },
]);

const surface = { backgroundColor: "var(--surface)", color: "var(--text)" };

const layout = EditorView.theme({
  "&": { ...surface, height: "100%", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
  ".cm-line": { paddingRight: "12px" },
  ".cm-gutters": { ...surface, color: "var(--faint)", border: "none", paddingLeft: "6px" },
  ".cm-activeLine": { backgroundColor: "transparent" },
  "&.cm-focused .cm-activeLine": { backgroundColor: "var(--hover)" },
  ".cm-foldPlaceholder": { backgroundColor: "var(--hover)", border: "none", color: "var(--muted)", padding: "0 6px" },
  ".cm-tooltip": { ...surface, border: "1px solid var(--border)", borderRadius: "6px", boxShadow: "var(--shadow)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)", padding: "4px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 8px", borderRadius: "4px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { backgroundColor: "var(--accent-soft)", color: "var(--text)" },
  ".cm-completionMatchedText": { textDecoration: "none", color: "var(--accent)", fontWeight: "600" },
  ".cm-tooltip.cm-completionInfo": {
    fontFamily: "var(--sans)",
    padding: "6px 10px",
    margin: "0 4px",
    maxWidth: "280px",
  },
  // The editor's own underline is a data: image, which the page's policy refuses.
  ".cm-lintRange": {
    backgroundImage: "none",
    textDecoration: "underline wavy var(--warning)",
    textUnderlineOffset: "3px",
    textDecorationSkipInk: "none",
  },
  ".cm-lintRange-error": { textDecorationColor: "var(--error)" },
  ".cm-foldGutter span": { opacity: "0", padding: "0 3px" },
  ".cm-gutters:hover .cm-foldGutter span": { opacity: "1" },
  ".cm-diagnostic": { fontFamily: "var(--sans)", maxWidth: "420px", padding: "6px 10px" },
  ".cm-panels": { backgroundColor: "var(--page)", color: "var(--text)", borderColor: "var(--border)" },
  ".cm-textfield, .cm-button": {
    ...surface,
    backgroundImage: "none",
    border: "1px solid var(--border)",
    fontSize: "12px",
  },
});

export const theme = [layout, syntaxHighlighting(highlighting)];
