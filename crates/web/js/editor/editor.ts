// All that the app knows of CodeMirror. The Rust side of this interface is src/kit/editor.rs.

import { defaultKeymap } from "@codemirror/commands";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, type Text, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder, type ViewUpdate } from "@codemirror/view";
import { breakpoints, setBreakpoints } from "./breakpoints";
import { Completion } from "./completion";
import { passDropsOn } from "./dropping";
import { highlighting } from "./highlighting";
import { type BarLines, lineBars } from "./line-bars";
import { areEqual, blobOf, difference, prepareBlob, readInSlices, SLICE } from "./long-text";
import { isBlank, isNewWork, type Pasting } from "./pasting";
import { revealAnywhere, revealIfDrawn } from "./revealing";
import { theme } from "./theme";
import { TypeAhead } from "./type-ahead";

type Problem = [line: number, column: number, endColumn: number, isError: boolean, message: string];

interface Hooks {
  moved(line: number): void;
  clicked(line: number): void;
  replaced(text: string): void;
}

/** CodeMirror's names for the edits that make up a burst of typing. */
const KEYS = ["input.type", "input.complete", "delete.backward", "delete.forward"];

/** Lines and columns count from 1. The text may have changed since they were counted. */
function positionOf(text: Text, line: number, column: number): number {
  const { from, to } = text.line(Math.min(Math.max(line, 1), text.lines));
  return Math.min(from + Math.max(column, 1) - 1, to);
}

function toDiagnostic(text: Text, [line, column, endColumn, isError, message]: Problem): Diagnostic {
  const [from, to] = [positionOf(text, line, column), positionOf(text, line, endColumn)];
  return { from, to, message, severity: isError ? "error" : "warning" };
}

/** Whether the browser can be left to type at its caret. If not, the editor's own selection says where to type. */
function canBrowserType(view: EditorView): boolean {
  // Chromium types over a selection by way of inline styles, which the policy forbids.
  if (!view.state.selection.main.empty) return false;
  const selection = (view.root as Partial<Document>).getSelection?.();
  if (!selection?.anchorNode) return true;
  if (selection.type === "Range") {
    // CodeMirror hears of a selection late, if a script or an assistive tool has made it.
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    const [anchor, head] = [view.posAtDOM(startContainer, startOffset), view.posAtDOM(endContainer, endOffset)];
    view.dispatch({ selection: { anchor, head } });
    return false;
  }
  // After a new text, the caret may lie in the filler for lines that are not drawn, where a key would be lost.
  // CodeMirror moves it out only some time after it gets the focus.
  const { anchorNode } = selection;
  return Boolean((anchorNode instanceof Element ? anchorNode : anchorNode.parentElement)?.closest(".cm-line"));
}

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  private readonly completion = new Completion();
  private readonly typeAhead = new TypeAhead(() => this.view);
  private hooks?: Hooks;
  /** Kept, because they may arrive before the text that they are about. */
  private problems: Problem[] = [];
  private barLines: BarLines = { current: 0, selected: 0 };
  private breakpointLines: number[] = [];
  /** The line to reveal in the next spare frame. */
  private farLine?: number;
  /** Settles once the last text that was set is shown. */
  private loading: Promise<void> = Promise.resolve();
  private pasting: Pasting = "usual";
  /** The text that the user has deleted whole, while there is none. */
  private deleted?: Text;

  constructor(
    host: HTMLElement,
    label: string,
    hint: string,
    private readonly edited: (length: number, isKey: boolean) => void,
    /** Calls back before a frame that has no other large change. A screen of new lines is one. */
    private readonly inSpareFrame: (action: () => void) => void,
  ) {
    this.extensions = [
      lineNumbers({ domEventHandlers: { mousedown: (_, line) => this.clickNumber(line.from) } }),
      this.typeAhead.otherChanges(),
      highlighting,
      theme,
      breakpoints,
      lineBars,
      placeholder(hint),
      this.completion.extension,
      keymap.of([...this.typeAhead.keys(defaultKeymap), ...searchKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => this.report(update)),
      EditorView.domEventHandlers({
        beforeinput: (event) => this.beforeInput(event),
        paste: (event) => this.paste(event),
      }),
    ];
    // In a shadow root CodeMirror adopts a style sheet; elsewhere it adds a <style>, which the policy forbids.
    const root = host.attachShadow({ mode: "open" });
    this.view = new EditorView({ parent: root, root, extensions: this.extensions });
    passDropsOn(root);
    // The list of errors may grow over the line that is being typed.
    new ResizeObserver(() => this.hasFocus() && this.view.dispatch({ scrollIntoView: true })).observe(host);
  }

  /** See `SourceHooks` on the Rust side. */
  listen(moved: Hooks["moved"], clicked: Hooks["clicked"], replaced: Hooks["replaced"]): void {
    this.hooks = { moved, clicked, replaced };
  }

  text(): string {
    return this.view.state.doc.toString();
  }

  blob(): Blob {
    return blobOf(this.view.state.doc);
  }

  hasFocus(): boolean {
    return this.view.root.activeElement === this.view.contentDOM;
  }

  /** Shows another text, if one comes, without telling `edited`. It settles when that is done. */
  load(coming: Promise<string | Blob | undefined>, keepsPlace: boolean): Promise<void> {
    const load = async (): Promise<void> => {
      const text = await coming;
      if (text === undefined) return;
      const doc = await readInSlices(typeof text === "string" ? text : await text.text());
      if (await areEqual(doc, this.view.state.doc)) return;
      if (doc.length > SLICE) await new Promise<void>(this.inSpareFrame);
      this.deleted = undefined;
      if (keepsPlace) this.amend(doc);
      else this.show(doc);
      this.setProblems(this.problems);
      this.markLines(this.barLines.current, this.barLines.selected);
      this.markBreakpoints(this.breakpointLines);
      void prepareBlob(this.view.state.doc);
    };
    this.typeAhead.begin();
    const loaded = this.loading.then(load).finally(() => this.typeAhead.end());
    // One text that cannot be read must not stop the later ones.
    this.loading = loaded.catch(reportError);
    return this.loading;
  }

  setPasting(pasting: Pasting): void {
    this.pasting = pasting;
  }

  setProblems(problems: Problem[]): void {
    this.problems = problems;
    const { state } = this.view;
    const diagnostics = problems.map((problem) => toDiagnostic(state.doc, problem));
    this.view.dispatch(setDiagnostics(state, diagnostics));
  }

  /** What completion offers, separated by spaces. */
  setWords(words: string): void {
    this.completion.setWords(this.view, words ? words.split(" ") : []);
  }

  /** Marks the line of the next instruction and that of the selected one. 0 is no line. */
  markLines(current: number, selected: number): void {
    this.barLines = { current, selected };
    this.view.plugin(lineBars)?.show(this.barLines);
  }

  markBreakpoints(lines: Iterable<number>): void {
    this.breakpointLines = [...lines];
    this.view.dispatch({ effects: setBreakpoints.of(this.breakpointLines) });
  }

  /** Scrolls to a line, unless the user is at work in the editor. */
  async reveal(line: number): Promise<void> {
    await this.loading;
    if (this.hasFocus() || line < 1 || line > this.view.state.doc.lines) return;
    const isWaiting = this.farLine !== undefined;
    if (!isWaiting && revealIfDrawn(this.view, line)) return;
    this.farLine = line;
    if (isWaiting) return;
    await new Promise<void>(this.inSpareFrame);
    if (!this.hasFocus()) revealAnywhere(this.view, this.farLine);
    this.farLine = undefined;
  }

  /** Puts the cursor at a place, for the user to type there. */
  goTo(line: number, column: number): void {
    this.view.dispatch({ selection: { anchor: positionOf(this.view.state.doc, line, column) }, scrollIntoView: true });
    this.view.focus();
  }

  destroy(): void {
    this.view.destroy();
  }

  private show(doc: Text): void {
    this.view.setState(EditorState.create({ doc, extensions: this.extensions }));
    this.view.scrollDOM.scrollTo(0, 0);
    // That line was the old text's.
    this.farLine &&= 1;
  }

  /** Changes only what differs, and puts the cursor there. */
  private amend(doc: Text): void {
    const changes = difference(this.view.state.doc, doc);
    const selection = { anchor: changes.from + changes.insert.length };
    this.view.dispatch({ changes, selection, scrollIntoView: true, annotations: Transaction.remote.of(true) });
  }

  private clickNumber(position: number): boolean {
    this.hooks?.clicked(this.view.state.doc.lineAt(position).number);
    return Boolean(this.hooks);
  }

  /** Takes over what the browser must not do itself, and says whether it has. */
  private beforeInput({ inputType, data }: InputEvent): boolean {
    // The app has the only undo history.
    if (inputType.startsWith("history")) return true;
    if (inputType !== "insertText" || !data || (canBrowserType(this.view) && !this.typeAhead.isHolding)) return false;
    this.typeAhead.inTurn(() => this.insert(data, "input.type"));
    return true;
  }

  private insert(text: string | Text, userEvent: string): void {
    this.view.dispatch(this.view.state.replaceSelection(text), { userEvent, scrollIntoView: true });
  }

  /** Says whether it has taken the paste over from CodeMirror. */
  private paste(event: ClipboardEvent): boolean {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!this.typeAhead.isHolding) return this.takePaste(text);
    this.typeAhead.inTurn(() => this.takePaste(text) || this.insert(text, "input.paste"));
    return true;
  }

  /** Deals with a paste that is more than a short insertion, and says whether this is one. */
  private takePaste(text: string): boolean {
    const { doc, selection } = this.view.state;
    const isOverAll = isBlank(doc) || selection.main.to - selection.main.from === doc.length;
    // Another program becomes new work, and comes back through `load`. The old work gets its text back first.
    if (this.hooks && isOverAll && isNewWork(text, this.deleted ?? doc, this.pasting)) {
      if (this.deleted) this.view.dispatch({ changes: { from: 0, to: doc.length, insert: this.deleted } });
      this.hooks.replaced(text);
      return true;
    }
    if (this.pasting === "replaces" && selection.main.empty && !doc.toString().includes(text)) {
      this.view.dispatch({ selection: { anchor: 0, head: doc.length } });
    }
    if (text.length <= SLICE) return false;
    const insert = (pasted: Text): void => {
      this.insert(pasted, "input.paste");
      void prepareBlob(this.view.state.doc);
    };
    this.typeAhead.begin();
    this.loading = this.loading.then(async () => {
      const pasted = await readInSlices(text);
      this.typeAhead.end(() => insert(pasted));
    });
    return true;
  }

  private report({ docChanged, startState, state, transactions }: ViewUpdate): void {
    if (transactions.some((change) => change.annotation(Transaction.remote))) return;
    if (docChanged) {
      if (!isBlank(state.doc)) this.deleted = undefined;
      else if (!isBlank(startState.doc)) this.deleted = startState.doc;
      const isKey = (change: Transaction): boolean => KEYS.some((name) => change.isUserEvent(name));
      this.edited(state.doc.length, transactions.every(isKey));
    } else if (transactions.some((change) => change.isUserEvent("select"))) {
      this.hooks?.moved(state.doc.lineAt(state.selection.main.head).number);
    }
  }
}
