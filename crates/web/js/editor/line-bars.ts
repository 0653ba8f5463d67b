// The bars behind the line of the next instruction and the selected one. They are no decorations, because CodeMirror
// measures every line on screen after any change to those, which would take a sixth of a step's frame.

import { type EditorView, type PluginValue, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** Lines count from 1, and 0 is no line. The later bar lies on top. */
export interface BarLines {
  selected: number;
  current: number;
}

interface Bar {
  name: keyof BarLines;
  element: HTMLElement;
  /** In the text, so that it moves with its line as the user types. */
  position?: number;
}

/** The scroller as it was last measured, in pixels. */
interface Frame {
  top: number;
  height: number;
  left: number;
  width: number;
}

function frameOf({ scrollDOM, contentDOM }: EditorView): Frame {
  const { scrollTop, clientHeight, scrollLeft, clientWidth } = scrollDOM;
  const gutter = contentDOM.offsetLeft;
  return { top: scrollTop, height: clientHeight, left: scrollLeft + gutter, width: clientWidth - gutter };
}

class LineBars implements PluginValue {
  private readonly bars: Bar[];
  private frame: Frame = { top: 0, height: 0, left: 0, width: 0 };
  private isMeasured = false;

  constructor(private readonly view: EditorView) {
    this.bars = (["selected", "current"] as const).map((name) => {
      const element = Object.assign(document.createElement("div"), { className: `line-bar ${name}`, hidden: true });
      return { name, element: view.scrollDOM.appendChild(element) };
    });
    this.measure();
  }

  show(lines: BarLines): void {
    const { doc } = this.view.state;
    for (const bar of this.bars) {
      const line = lines[bar.name];
      bar.position = line >= 1 && line <= doc.lines ? doc.line(line).from : undefined;
    }
    this.place();
  }

  /** The scroller, unless it may have moved since it was measured. */
  measured(): Frame | undefined {
    return this.isMeasured ? this.frame : undefined;
  }

  update({ changes, geometryChanged }: ViewUpdate): void {
    for (const bar of this.bars) bar.position &&= changes.mapPos(bar.position);
    if (geometryChanged) this.measure();
  }

  measure(): void {
    this.isMeasured = false;
    const write = (frame: Frame): void => {
      [this.frame, this.isMeasured] = [frame, true];
      this.place();
    };
    this.view.requestMeasure({ key: this, read: frameOf, write });
  }

  destroy(): void {
    for (const { element } of this.bars) element.remove();
  }

  private extent(position: number): { top: number; bottom: number } {
    const [{ top, bottom }, padding] = [this.view.lineBlockAt(position), this.view.documentPadding.top];
    return { top: top + padding, bottom: bottom + padding };
  }

  private place(): void {
    for (const { element, position } of this.bars) {
      element.hidden = position === undefined;
      const { top, bottom } = this.extent(position ?? 0);
      const box = { height: bottom - top, left: this.frame.left, width: this.frame.width };
      for (const [name, pixels] of Object.entries(box)) element.style.setProperty(name, `${pixels}px`);
      // Unlike `top`, this needs no layout.
      element.style.translate = `0 ${Math.round(top)}px`;
    }
  }
}

export const lineBars: ViewPlugin<LineBars> = ViewPlugin.fromClass(LineBars, {
  eventObservers: {
    scroll(): void {
      this.measure();
    },
  },
});
