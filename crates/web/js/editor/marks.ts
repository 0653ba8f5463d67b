// The lines that the debugger marks. The marks move with their lines as the user types.

import { type Extension, RangeSet, type RangeValue, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutterLineClass } from "@codemirror/view";

/** Lines count from 1, and 0 is no line. */
export interface Marks {
  current: number;
  selected: number;
  breakpoints: number[];
}

export const setMarks = StateEffect.define<Marks>();

class Breakpoint extends GutterMarker {
  override elementClass = "breakpoint";
}

function onLines<T extends RangeValue>(text: Text, marks: [line: number, mark: T][]): RangeSet<T> {
  const existing = marks.filter(([line]) => line >= 1 && line <= text.lines);
  const ranges = existing.map(([line, mark]) => mark.range(text.line(line).from));
  return RangeSet.of(ranges, true);
}

const CURRENT = Decoration.line({ class: "current" });
const SELECTED = Decoration.line({ class: "selected" });
const BREAKPOINT = new Breakpoint();

export const markField: Extension = StateField.define<{ lines: RangeSet<Decoration>; numbers: RangeSet<GutterMarker> }>(
  {
    create: () => ({ lines: RangeSet.empty, numbers: RangeSet.empty }),
    update({ lines, numbers }, { changes, effects, newDoc }) {
      const marks: Marks | undefined = effects.find((effect) => effect.is(setMarks))?.value;
      if (!marks) return { lines: lines.map(changes), numbers: numbers.map(changes) };
      return {
        lines: onLines(newDoc, [
          [marks.current, CURRENT],
          [marks.selected, SELECTED],
        ]),
        numbers: onLines(
          newDoc,
          marks.breakpoints.map((line) => [line, BREAKPOINT]),
        ),
      };
    },
    provide: (field) => [
      EditorView.decorations.from(field, ({ lines }) => lines),
      gutterLineClass.from(field, ({ numbers }) => numbers),
    ],
  },
);
