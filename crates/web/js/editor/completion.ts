// Completion of mnemonics.

import {
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  completionStatus,
  startCompletion,
} from "@codemirror/autocomplete";
import { type EditorState, type Extension, StateField } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";

/** Whether the cursor is where typing has left it. */
const isTyping = StateField.define<boolean>({
  create: () => false,
  update: (was, change) => (change.docChanged || change.selection ? change.isUserEvent("input.type") : was),
});

/** The word before a position, if it is the first of its statement. */
function mnemonicBefore(state: EditorState, position: number): string | undefined {
  const before = state.sliceDoc(state.doc.lineAt(position).from, position);
  return /(?:^\s*(?:[\w.$]+:\s*)?|::\s*)([\w.]+)$/.exec(before)?.[1];
}

export class Completion {
  private words: string[] = [];
  readonly extension: Extension = [
    isTyping,
    autocompletion({ override: [(context) => this.complete(context)], icons: false }),
  ];

  /** The words may come after the typing that they complete, and then the list opens late or is made again. */
  setWords(view: EditorView, words: string[]): void {
    this.words = words;
    const { state } = view;
    const isWanted = state.field(isTyping) && mnemonicBefore(state, state.selection.main.head)?.includes("_");
    if (view.root.activeElement === view.contentDOM && (isWanted || completionStatus(state))) startCompletion(view);
  }

  private complete({ state, pos, explicit }: CompletionContext): CompletionResult | null {
    const word = mnemonicBefore(state, pos);
    // Waiting for the underscore keeps the list out of the way of labels.
    if (!word || this.words.length === 0 || !(explicit || word.includes("_"))) return null;
    return { from: pos - word.length, options: this.words.map((label) => ({ label })), validFor: /^\w*_\w*$/ };
  }
}
