// The editor's look, from the page's colour tokens, which reach into its shadow root.

import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

const control = {
  background: "var(--surface)",
  color: "var(--text)",
  border: "1px solid var(--line-strong)",
  borderRadius: "var(--radius)",
  font: "inherit",
};

/** CodeMirror's own underline is a data: image, which the Content-Security-Policy forbids. */
function underline(colour: string): Record<string, string> {
  return { backgroundImage: "none", textDecoration: `underline wavy var(${colour})`, textUnderlineOffset: "3px" };
}

export const theme: Extension = EditorView.theme({
  "&": { height: "100%", color: "var(--text)", background: "var(--surface)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "var(--font-code)", scrollbarWidth: "thin", background: "var(--surface)" },
  ".cm-content": { caretColor: "var(--text)" },
  // The browser then keeps their painting while only a bar moves.
  ".cm-content, .cm-gutters": { contain: "paint" },
  ".cm-content ::selection": { background: "var(--selection)" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--text-dim)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { paddingRight: "5px", borderRadius: "0 10px 10px 0", cursor: "pointer" },
  ".cm-gutterElement.breakpoint": { background: "var(--error)", color: "var(--surface)", fontWeight: "700" },
  ".code-label": { fontWeight: "600" },
  ".cm-placeholder": { color: "var(--text-dim)" },
  ".line-bar": { position: "absolute", top: "0", zIndex: "-1" },
  ".line-bar.selected": { background: "var(--selected)" },
  ".line-bar.current": { background: "var(--current)", boxShadow: "inset 2px 0 var(--current-mark)" },
  ".cm-lintRange-error": underline("--error"),
  ".cm-lintRange-warning": underline("--warning"),
  ".cm-diagnostic": { maxWidth: "60ch" },
  ".cm-tooltip": { ...control, background: "var(--raised)", boxShadow: "var(--shadow)", font: "var(--font-ui)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { font: "var(--font-code)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--accent)",
    color: "var(--on-accent)",
  },
  ".cm-panels": { background: "var(--bar)", color: "var(--text)", borderColor: "var(--line)", zIndex: "1" },
  ".cm-textfield, .cm-button": control,
  ".cm-panel.cm-search [name=close]": { color: "var(--text)" },
  ".cm-searchMatch": { background: "var(--match)" },
});
