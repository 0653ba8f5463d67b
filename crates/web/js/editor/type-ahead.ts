// Holds what the user types while another text is on its way, and enters it once that text is shown. The result is
// the same as if the text had come at once.

import { EditorState, type Extension, Text, Transaction } from "@codemirror/state";
import type { Command, EditorView, KeyBinding } from "@codemirror/view";

export class TypeAhead {
  /** How many texts are on their way. */
  private loads = 0;
  private readonly held: (() => void)[] = [];

  constructor(private readonly view: () => EditorView) {}

  get isHolding(): boolean {
    return this.loads > 0;
  }

  begin(): void {
    this.loads++;
  }

  /** `first` goes before all that was held. */
  end(first?: () => void): void {
    if (first) this.held.unshift(first);
    this.loads--;
    // An action may start another load, as a paste does.
    while (!this.isHolding && this.held.length > 0) this.held.shift()?.();
  }

  /** Acts now, or once the text is shown. */
  inTurn(action: () => void): void {
    if (this.isHolding) this.held.push(action);
    else action();
  }

  /** The same keys, whose commands wait for their turn. */
  keys(bindings: readonly KeyBinding[]): KeyBinding[] {
    const waiting =
      (command: Command): Command =>
      (view) => {
        if (!this.isHolding) return command(view);
        this.held.push(() => command(view));
        return true;
      };
    return bindings.map(({ run, shift, ...rest }) => ({
      ...rest,
      run: run && waiting(run),
      shift: shift && waiting(shift),
    }));
  }

  /** Holds the changes that come by no key and no plain text: a cut, a completion, composed characters. */
  otherChanges(): Extension {
    return EditorState.transactionFilter.of((change) => {
      if (!this.isHolding || !change.docChanged || change.annotation(Transaction.remote)) return change;
      this.held.push(() => this.repeat(change));
      return [];
    });
  }

  private repeat(change: Transaction): void {
    const [view, { changes, selection, startState }] = [this.view(), change];
    let inserted = Text.empty;
    changes.iterChanges((...[, , , , text]) => {
      inserted = inserted.append(text);
    });
    const edit = view.state.doc.eq(startState.doc) ? { changes, selection } : view.state.replaceSelection(inserted);
    view.dispatch(edit, { userEvent: change.annotation(Transaction.userEvent), scrollIntoView: true });
  }
}
