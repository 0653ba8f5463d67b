// What is drawn on a source file's lines: their tints, which of them have run, and the wave's, the selected and the
// hovered one. Lines count from 1, and 0 is no line.

import { type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutterLineClass } from "@codemirror/view";

export interface Marks {
  withCode: number[];
  run: number[];
  current: number;
  selected: number;
  hovered: number;
}

export const NO_MARKS: Marks = { withCode: [], run: [], current: 0, selected: 0, hovered: 0 };
export const setMarks = StateEffect.define<Marks>();

/** A line's tint is its number modulo this, as in the listing. */
const TINTS = 5;

class Tint extends GutterMarker {
  constructor(override elementClass: string) {
    super();
  }
}

const tints = Array.from({ length: TINTS }, (_, tint) => new Tint(`tint-${tint}`));
const RUN = Decoration.line({ class: "has-run" });
const HOVERED = Decoration.line({ class: "hovered" });
const SELECTED = Decoration.line({ class: "selected" });
const CURRENT = Decoration.line({ attributes: { "aria-current": "step" } });

function draw(doc: Text, marks: Marks): { lines: DecorationSet; numbers: RangeSet<GutterMarker> } {
  // A file that is not the one that was compiled may be too short.
  const existing = (lines: number[]): number[] => lines.filter((line) => line >= 1 && line <= doc.lines);
  const on = (lines: number[], mark: Decoration) => existing(lines).map((line) => mark.range(doc.line(line).from));
  const single = [on([marks.hovered], HOVERED), on([marks.selected], SELECTED), on([marks.current], CURRENT)];
  const numbers = existing(marks.withCode).flatMap((line) => tints[line % TINTS]?.range(doc.line(line).from) ?? []);
  return { lines: Decoration.set([on(marks.run, RUN), ...single].flat(), true), numbers: RangeSet.of(numbers) };
}

const field = StateField.define<ReturnType<typeof draw>>({
  create: ({ doc }) => draw(doc, NO_MARKS),
  update(drawn, { effects, newDoc }) {
    const marks: Marks | undefined = effects.find((effect) => effect.is(setMarks))?.value;
    return marks ? draw(newDoc, marks) : drawn;
  },
  provide: (field) => [
    EditorView.decorations.from(field, ({ lines }) => lines),
    gutterLineClass.from(field, ({ numbers }) => numbers),
  ],
});

const tintRule = (_: Tint, tint: number) => [`.tint-${tint}`, { background: `var(--tint-${tint})` }] as const;

export const marks: Extension = [
  field,
  EditorView.theme({
    ...Object.fromEntries(tints.map(tintRule)),
    ".cm-lineNumbers .cm-gutterElement:not(.breakpoint)": { borderRadius: "0" },
    ".has-run": { background: "var(--has-run)", boxShadow: "inset 2px 0 var(--good)" },
    ".cm-line.hovered": { background: "var(--hover)" },
    ".cm-line.selected": { background: "var(--selected)" },
    ".cm-line[aria-current]": { background: "var(--current)", boxShadow: "inset 4px 0 var(--current-mark)" },
  }),
];
