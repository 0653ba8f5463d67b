// Scrolling to a line. CodeMirror's own scrollIntoView would also scroll the page, which on a phone leaves the listing.

import type { BlockInfo, EditorView } from "@codemirror/view";
import { lineBars } from "./line-bars";

function shows(view: EditorView, line: BlockInfo, top: number, height: number): boolean {
  return line.top >= top && line.bottom + view.documentPadding.top <= top + height;
}

/** The scroll position that shows a line: the present one, or that with the line in the upper part. */
function topToShow(view: EditorView, line: BlockInfo, top: number, height: number): number {
  return shows(view, line, top, height) ? top : line.top - height / 3;
}

function blockOf(view: EditorView, line: number): BlockInfo {
  return view.lineBlockAt(view.state.doc.line(Math.min(line, view.state.doc.lines)).from);
}

/** Reveals a line in the coming frame, if that takes no lines but those drawn already. It says whether it has. */
export function revealIfDrawn(view: EditorView, line: number): boolean {
  const [bars, block] = [view.plugin(lineBars), blockOf(view, line)];
  const frame = bars?.measured();
  if (!frame) return false;
  if (shows(view, block, frame.top, frame.height)) return true;
  const [first, last] = [view.lineBlockAt(view.viewport.from), view.lineBlockAt(view.viewport.to)];
  const wanted = topToShow(view, block, frame.top, frame.height);
  const top = Math.max(Math.min(wanted, last.bottom + view.documentPadding.top - frame.height), first.top);
  if (!shows(view, block, top, frame.height)) return false;
  bars?.measure();
  // After CodeMirror's own callback, so that it draws the next lines in a later frame than this one.
  requestAnimationFrame(() => {
    view.scrollDOM.scrollTop = top;
    bars?.measure();
  });
  return true;
}

export function revealAnywhere(view: EditorView, line: number): void {
  const bars = view.plugin(lineBars);
  bars?.measure();
  view.requestMeasure({
    read: ({ scrollDOM }) => topToShow(view, blockOf(view, line), scrollDOM.scrollTop, scrollDOM.clientHeight),
    write: (top) => {
      view.scrollDOM.scrollTop = top;
      bars?.measure();
      // One more round of this frame's measuring draws the lines that came into view.
      view.requestMeasure({ read: () => undefined });
    },
  });
}
