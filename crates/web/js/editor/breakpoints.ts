// The breakpoints among the line numbers. They move with their lines as the user types.

import { type Extension, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { GutterMarker, gutterLineClass } from "@codemirror/view";

/** Lines count from 1. */
export const setBreakpoints = StateEffect.define<number[]>();

class Breakpoint extends GutterMarker {
  override elementClass = "breakpoint";
}

const BREAKPOINT = new Breakpoint();

export const breakpoints: Extension = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(markers, { changes, effects, newDoc }) {
    const lines: number[] | undefined = effects.find((effect) => effect.is(setBreakpoints))?.value;
    if (!lines) return markers.map(changes);
    const existing = lines.filter((line) => line >= 1 && line <= newDoc.lines);
    const ranges = existing.map((line) => BREAKPOINT.range(newDoc.line(line).from));
    return RangeSet.of(ranges, true);
  },
  provide: (field) => gutterLineClass.from(field),
});
