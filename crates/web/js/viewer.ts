// Shows a source file that the program was compiled from. It is a bundle of its own, which `boot.ts` loads when the
// first such file is shown. The Rust side of this interface is src/kit/viewer.rs.

import { standardKeymap } from "@codemirror/commands";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";
import { breakpoints, setBreakpoints } from "./editor/breakpoints";
import { passDropsOn } from "./editor/dropping";
import { revealAnywhere } from "./editor/revealing";
import { theme } from "./editor/theme";
import { heat, type LineHeat, setHeat } from "./viewer/heat";
import { languageOf } from "./viewer/languages";
import { type Marks, marks, NO_MARKS, setMarks } from "./viewer/marks";

/** Each hears of a line, counted from 1. `hovered` hears 0 when the pointer leaves. */
export type Hooks = [picked: LineHook, toggled: LineHook, hovered: LineHook];
type LineHook = (line: number) => void;

export class Viewer {
  private readonly view: EditorView;
  private marks: Marks = NO_MARKS;

  static async open(host: HTMLElement, path: string, text: string, hooks: Hooks): Promise<Viewer> {
    // Without its parser, the text is still worth reading.
    return new Viewer(host, path, text, await languageOf(path).catch(() => []), hooks);
  }

  private constructor(host: HTMLElement, path: string, doc: string, language: Extension, hooks: Hooks) {
    const [picked, toggled, hovered] = hooks;
    const lineAt = (position: number): number => this.view.state.doc.lineAt(position).number;
    const toggle = (position: number): boolean => {
      toggled(lineAt(position));
      return true;
    };
    const toggleAtCursor = ({ state }: EditorView): boolean => toggle(state.selection.main.head);
    const report = ({ state, transactions }: ViewUpdate): void => {
      if (transactions.some((change) => change.isUserEvent("select"))) picked(lineAt(state.selection.main.head));
    };
    const extensions = [
      lineNumbers({ domEventHandlers: { mousedown: (_, line) => toggle(line.from) } }),
      language,
      theme,
      marks,
      heat,
      breakpoints,
      EditorState.readOnly.of(true),
      EditorView.editable.of(false),
      keymap.of([
        ...["F9", "Space"].map((key) => ({ key, run: toggleAtCursor, stopPropagation: true })),
        ...standardKeymap,
        ...searchKeymap,
      ]),
      EditorView.contentAttributes.of({ "aria-label": `Text of ${path.split(/[/\\]/).pop()}`, tabindex: "0" }),
      EditorView.updateListener.of(report),
    ];
    // In a shadow root CodeMirror adopts a style sheet; elsewhere it adds a <style>, which the policy forbids.
    const root = host.attachShadow({ mode: "open" });
    this.view = new EditorView({ parent: root, root, doc, extensions });
    passDropsOn(root);
    const { contentDOM } = this.view;
    contentDOM.addEventListener("mousemove", ({ target }) => {
      const line = target instanceof Element && target.closest(".cm-line");
      hovered(line ? lineAt(this.view.posAtDOM(line)) : 0);
    });
    contentDOM.addEventListener("mouseleave", () => hovered(0));
  }

  markCode(withCode: Iterable<number>, run: Iterable<number>, current: number): void {
    this.mark({ withCode: [...withCode], run: [...run], current });
  }

  markChoice(selected: number, hovered: number): void {
    const { doc, selection } = this.view.state;
    // The keys go on from the selected line, wherever it was picked.
    const isNew = selected !== this.marks.selected && selected !== doc.lineAt(selection.main.head).number;
    if (isNew && selected >= 1 && selected <= doc.lines && !this.view.hasFocus) {
      this.view.dispatch({ selection: { anchor: doc.line(selected).from } });
    }
    this.mark({ selected, hovered });
  }

  markBreakpoints(lines: Iterable<number>): void {
    this.view.dispatch({ effects: setBreakpoints.of([...lines]) });
  }

  markHeat(lines: LineHeat[]): void {
    this.view.dispatch({ effects: setHeat.of(lines) });
  }

  reveal(line: number): void {
    revealAnywhere(this.view, line);
  }

  destroy(): void {
    this.view.destroy();
  }

  private mark(changes: Partial<Marks>): void {
    this.marks = { ...this.marks, ...changes };
    this.view.dispatch({ effects: setMarks.of(this.marks) });
  }
}
