// Colour for what people paste: assembly, and the C, hex and JSON around it. It goes by shape and knows no target.
// It reads only what is on screen, so a text of any length scrolls alike.

import { EditorState, type Extension, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin } from "@codemirror/view";

/** Each is a colour token and a pattern without capturing groups. The first that matches counts. */
const RULES: [string, RegExp][] = [
  ["--text-dim", /(?:;|\/\/).*|\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))/],
  ["--code-number", /"(?:[^"\\\n]|\\.)*"?/],
  ["--code-label", /(?=[\w.$])(?<=^[ \t]*)[\w.$]+:/],
  ["--code-directive", /[.#][a-z_]\w*\b(?![\w.$]*:)/],
  ["--code-mnemonic", /(?:s|v|ds|buffer|tbuffer|flat|global|scratch|image|tensor|cluster|lds)_\w+/],
  ["--code-register", /(?:[sva]|ttmp|acc)(?:\d+(?:\.[lh])?\b|\[\d+(?::\d+)?\]|(?=\[))/],
  ["--code-register", /(?:(?:exec|vcc|flat_scratch)(?:_lo|_hi)?|m0|scc|null|off)\b/],
  ["--code-number", /[\da-fA-F]{8}\b|-?(?:0[xX][\da-fA-F_]+|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)[uUlL]*\b/],
];

/** Any other word is passed over whole. */
const TOKEN = new RegExp(`${RULES.map(([, pattern]) => `(${pattern.source})`).join("|")}|[\\w.$]+`, "gm");
const MARKS = RULES.map(([colour]) => Decoration.mark({ class: colour.slice(2) }));
/** How many characters above the screen are searched for the start of a block comment. */
const LOOK_BACK = 20_000;

function colour({ state, visibleRanges }: EditorView): DecorationSet {
  const marks = new RangeSetBuilder<Decoration>();
  for (const { from, to } of visibleRanges) {
    const above = state.sliceDoc(Math.max(from - LOOK_BACK, 0), from);
    const opener = above.lastIndexOf("/*") > above.lastIndexOf("*/") ? "/*" : "";
    for (const token of (opener + state.sliceDoc(from, to)).matchAll(TOKEN)) {
      const [start, mark] = [from - opener.length + token.index, MARKS[token.slice(1).findIndex(Boolean)]];
      if (mark) marks.add(Math.max(start, from), start + token[0].length, mark);
    }
  }
  return marks.finish();
}

export const highlighting: Extension = [
  ViewPlugin.define(
    (view) => ({
      marks: colour(view),
      update({ docChanged, viewportChanged }) {
        if (docChanged || viewportChanged) this.marks = colour(view);
      },
    }),
    { decorations: (plugin) => plugin.marks },
  ),
  EditorView.theme(Object.fromEntries(RULES.map(([colour]) => [`.${colour.slice(2)}`, { color: `var(${colour})` }]))),
  EditorState.languageData.of(() => [{ commentTokens: { line: ";" } }]),
];
