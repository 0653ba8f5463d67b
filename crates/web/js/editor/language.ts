// Highlighting for what people paste: assembly, and the C, hex and JSON around it. It goes by shape and knows no target.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

interface State {
  inComment: boolean;
}

const RULES: [RegExp, string][] = [
  [/^(;|\/\/).*/, "comment"],
  [/^"([^"\\]|\\.)*"?/, "string"],
  [/^(\.|#)[a-z_]\w*\b(?![\w.$]*:)/, "meta"],
  [/^(s|v|ds|buffer|tbuffer|flat|global|scratch|image|tensor|cluster|lds)_\w+\b(?!:)/, "keyword"],
  [/^([sva]|ttmp|acc)(\d+(\.[lh])?\b|\[\d+(:\d+)?\]|(?=\[))/, "variableName"],
  [/^((exec|vcc|flat_scratch)(_lo|_hi)?|m0|scc|null|off)\b/, "variableName"],
  [/^[\da-f]{8}\b/i, "number"],
  [/^-?(0x[\da-f_]+|\d+(\.\d+)?(e[-+]?\d+)?)[ul]*\b/i, "number"],
];

function token(stream: StringStream, state: State): string | null {
  if (state.inComment || stream.match("/*")) {
    state.inComment = !stream.match(/^.*?\*\//);
    if (state.inComment) stream.skipToEnd();
    return "comment";
  }
  if (stream.eatSpace()) return null;
  if (stream.column() === stream.indentation() && stream.match(/^[\w.$]+:/)) return "labelName";
  const rule = RULES.find(([pattern]) => stream.match(pattern));
  if (!rule && !stream.match(/^[\w.$]+/)) stream.next();
  return rule?.[1] ?? null;
}

export const language: Extension = [
  StreamLanguage.define<State>({
    startState: () => ({ inComment: false }),
    token,
    languageData: { commentTokens: { line: ";" } },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.comment, color: "var(--text-dim)" },
      { tag: tags.keyword, color: "var(--code-mnemonic)" },
      { tag: tags.variableName, color: "var(--code-register)" },
      { tag: [tags.number, tags.string], color: "var(--code-number)" },
      { tag: tags.meta, color: "var(--code-directive)" },
      { tag: tags.labelName, color: "var(--code-label)", fontWeight: "600" },
    ]),
  ),
];
