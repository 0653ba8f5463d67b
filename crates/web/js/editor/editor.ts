// All that the app knows of CodeMirror. The Rust side of this interface is src/kit/editor.rs.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import { language } from "./language";
import { theme } from "./theme";

/** The core's `DiagnosticView`. */
interface Problem {
  is_error: boolean;
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  message: string;
  help: string | null;
}

const setMarks = StateEffect.define<DecorationSet>();
const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, change) => change.effects.find((effect) => effect.is(setMarks))?.value ?? old.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Lines and columns count from 1. The text may have changed since they were counted. */
function positionOf(text: Text, line: number, column: number): number {
  const { from, to } = text.line(Math.min(Math.max(line, 1), text.lines));
  return Math.min(from + Math.max(column, 1) - 1, to);
}

function toDiagnostic(text: Text, problem: Problem): Diagnostic {
  const from = positionOf(text, problem.line, problem.column);
  const to = Math.max(from, positionOf(text, problem.end_line, problem.end_column));
  const message = problem.help ? `${problem.message}\n${problem.help}` : problem.message;
  return { from, to, message, severity: problem.is_error ? "error" : "warning" };
}

/** Whether most of the first lines are new. If not, this is another version of the same program. */
function isUnrelated(old: Text, pasted: Text): boolean {
  const firstLines = (text: Text): string[] => text.sliceString(0, 20_000).match(/\S.*/g) ?? [];
  const [known, lines] = [new Set(firstLines(old)), firstLines(pasted)];
  return lines.filter((line) => known.has(line)).length * 2 < lines.length;
}

/** Left to itself, Chromium does this by way of inline styles, which the policy forbids. */
function typeOverSelection(event: InputEvent, view: EditorView): boolean {
  if (event.inputType !== "insertText" || !event.data || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(event.data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  private words: string[] = [];
  /** Kept, because they may arrive before the text that they are about. */
  private problems = "[]";
  private lines = { current: 0, selected: 0 };

  /** `edited` hears whether another program was pasted over this one, and `moved` the line of the user's cursor. */
  constructor(
    host: HTMLElement,
    label: string,
    hint: string,
    private readonly edited: (isNew: boolean, length: number) => void,
    private readonly moved: (line: number) => void,
  ) {
    this.extensions = [
      lineNumbers(),
      history(),
      language,
      theme,
      marks,
      placeholder(hint),
      autocompletion({ override: [(context) => this.complete(context)], icons: false }),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => this.report(update)),
      EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      // A dropped file is the page's to open, whatever is under the pointer.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    ];
    // In a shadow root CodeMirror adopts a style sheet; elsewhere it adds a <style>, which the policy forbids.
    const root = host.attachShadow({ mode: "open" });
    this.view = new EditorView({ parent: root, root, extensions: this.extensions });
    // The list of errors may grow over the line that is being typed.
    new ResizeObserver(() => this.hasFocus() && this.view.dispatch({ scrollIntoView: true })).observe(host);
  }

  text(): string {
    return this.view.state.doc.toString();
  }

  hasFocus(): boolean {
    return this.view.root.activeElement === this.view.contentDOM;
  }

  /** Starts afresh on another text, without telling `edited`. */
  setText(text: string): void {
    const state = EditorState.create({ doc: text, extensions: this.extensions });
    if (state.doc.eq(this.view.state.doc)) return;
    this.view.setState(state);
    this.view.scrollDOM.scrollTo(0, 0);
    this.setProblems(this.problems);
    this.markLines(this.lines.current, this.lines.selected);
  }

  setProblems(json: string): void {
    this.problems = json;
    const { state } = this.view;
    const diagnostics = (JSON.parse(json) as Problem[]).map((problem) => toDiagnostic(state.doc, problem));
    this.view.dispatch(setDiagnostics(state, diagnostics));
  }

  /** What completion offers, separated by spaces. */
  setWords(words: string): void {
    this.words = words.split(" ");
  }

  /** Marks the line of the next instruction and that of the selected one. 0 is no line. */
  markLines(current: number, selected: number): void {
    const { doc } = this.view.state;
    this.lines = { current, selected };
    const ranges = Object.entries(this.lines)
      .filter(([, line]) => line >= 1 && line <= doc.lines)
      .map(([name, line]) => Decoration.line({ class: name }).range(doc.line(line).from));
    this.view.dispatch({ effects: setMarks.of(Decoration.set(ranges, true)) });
  }

  /** Scrolls to a line, unless the user is at work in the editor. */
  reveal(line: number): void {
    const { doc } = this.view.state;
    if (this.hasFocus() || line < 1 || line > doc.lines) return;
    // CodeMirror's own scrollIntoView would also scroll the page, which on a phone leaves the listing.
    this.view.requestMeasure({
      read: (view) => view.lineBlockAt(positionOf(view.state.doc, line, 1)),
      write: ({ top, bottom }, { scrollDOM }) => {
        const isInView = top >= scrollDOM.scrollTop && bottom + 8 <= scrollDOM.scrollTop + scrollDOM.clientHeight;
        if (!isInView) scrollDOM.scrollTop = top - scrollDOM.clientHeight / 3;
      },
    });
  }

  /** Puts the cursor at a place, for the user to type there. */
  goTo(line: number, column: number): void {
    this.view.dispatch({ selection: { anchor: positionOf(this.view.state.doc, line, column) }, scrollIntoView: true });
    this.view.focus();
  }

  destroy(): void {
    this.view.destroy();
  }

  private report(update: ViewUpdate): void {
    const is = (kind: string): boolean => update.transactions.some((change) => change.isUserEvent(kind));
    if (update.docChanged) {
      const { from, to } = update.startState.selection.main;
      const [old, text] = [update.startState.doc, update.state.doc];
      this.edited(is("input.paste") && to - from === old.length && isUnrelated(old, text), text.length);
    } else if (is("select")) {
      this.moved(update.state.doc.lineAt(update.state.selection.main.head).number);
    }
  }

  /** Offers mnemonics for the first word of a statement. */
  private complete(context: CompletionContext): CompletionResult | null {
    const word = context.matchBefore(/[\w.]+/);
    if (!word) return null;
    const before = context.state.sliceDoc(context.state.doc.lineAt(word.from).from, word.from);
    if (!/^\s*([\w.$]+:\s*)?$|::\s*$/.test(before)) return null;
    // Waiting for the underscore keeps the list out of the way of labels.
    if (!context.explicit && !word.text.includes("_")) return null;
    return { from: word.from, options: this.words.map((label) => ({ label })), validFor: /^\w*_\w*$/ };
  }
}
