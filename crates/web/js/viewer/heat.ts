// A gutter with a bar and a figure for what each line of a source file costs.

import { type Extension, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { EditorView, GutterMarker, gutter } from "@codemirror/view";

/** A line from 1, the length of its bar up to 100, its figure, and that figure in words. */
export type LineHeat = [line: number, bar: number, text: string, title: string];
export const setHeat = StateEffect.define<LineHeat[]>();

class Bar extends GutterMarker {
  constructor(private readonly heat: LineHeat) {
    super();
  }

  override eq(other: Bar): boolean {
    return this.heat.every((part, index) => part === other.heat[index]);
  }

  override toDOM(): HTMLElement {
    const [, bar, text, title] = this.heat;
    const element = Object.assign(document.createElement("div"), { className: "heat", textContent: text, title });
    element.style.backgroundSize = `${bar}% 100%`;
    return element;
  }
}

const bars = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(drawn, { effects, newDoc }) {
    const lines: LineHeat[] | undefined = effects.find((effect) => effect.is(setHeat))?.value;
    if (!lines) return drawn;
    // A file that is not the one that was compiled may be too short.
    const existing = lines.filter(([line]) => line >= 1 && line <= newDoc.lines);
    return RangeSet.of(existing.map((heat) => new Bar(heat).range(newDoc.line(heat[0]).from)));
  },
});

export const heat: Extension = [
  bars,
  gutter({ class: "cm-heat", markers: ({ state }) => state.field(bars) }),
  EditorView.theme({
    // A line's tint and its breakpoint are for the numbers, and would pass for a bar here.
    ".cm-gutter.cm-heat .cm-gutterElement": { background: "none" },
    ".heat": {
      width: "40px",
      paddingRight: "3px",
      fontSize: "10px",
      textAlign: "right",
      color: "var(--text)",
      background: "linear-gradient(var(--heat) 0 0) no-repeat left",
    },
  }),
];
