// Colour for the languages that kernels are written in. Each parser is loaded when a file first needs it.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--text-dim)" },
  { tag: tags.keyword, color: "var(--code-mnemonic)" },
  { tag: tags.typeName, color: "var(--code-register)" },
  { tag: tags.literal, color: "var(--code-number)" },
  { tag: [tags.meta, tags.macroName], color: "var(--code-directive)" },
  { tag: tags.function(tags.definition(tags.variableName)), color: "var(--code-label)", fontWeight: "600" },
]);

/** HIP and OpenCL are read as C++. */
export async function languageOf(path: string): Promise<Extension> {
  const language = /\.py$/i.test(path)
    ? (await import("@codemirror/lang-python")).pythonLanguage
    : (await import("@codemirror/lang-cpp")).cppLanguage;
  return [language, syntaxHighlighting(colours)];
}
