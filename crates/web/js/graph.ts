// The control-flow graph. It is a bundle of its own, which `boot.ts` loads when the Graph tab is first opened. The Rust
// side of this interface is src/panels/graph.rs.

import { type DrawnBlock, draw } from "./graph/drawing";
import type { Block, Layout } from "./graph/types";
import { type Position, Viewport } from "./graph/viewport";

const ZOOM_STEP = 1.4;

/** It outlives the tab, so that the graph comes back at once and as it was left. */
let last: { blocks: string; layout: Layout; position?: Position } | undefined;

export class Graph {
  private readonly viewport: Viewport;
  private blocks: DrawnBlock[] = [];
  private runs: number[] = [];
  private current?: number;
  /** The block of the listing's selection, and the one that the keys have come to. */
  private selected?: number;
  private cursor?: number;
  /** Ends the layout that is under way. */
  private cancel = (): void => {};

  /** `picked` hears the listing's row of a block. */
  constructor(
    private readonly host: HTMLElement,
    private readonly picked: (row: number) => void,
  ) {
    this.viewport = new Viewport(host);
    host.addEventListener("scroll", () => this.remember());
    host.addEventListener("click", ({ target }) => {
      const index = target instanceof Element && target.closest("[data-block]")?.getAttribute("data-block");
      if (index && !this.viewport.hasDragged) this.pick(Number(index));
    });
    host.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event.key)) event.preventDefault();
    });
  }

  /** `json` is a list of `Block`. */
  async show(json: string): Promise<void> {
    this.cancel();
    this.blocks = [];
    this.host.replaceChildren();
    const blocks: Block[] = JSON.parse(json);
    if (last?.blocks !== json) {
      const layout = blocks.length > 0 && (await this.layOut(blocks));
      if (!layout) return;
      last = { blocks: json, layout };
    }
    const [svg, drawn] = draw(blocks, last.layout);
    [this.blocks, this.current, this.selected, this.cursor] = [drawn, undefined, undefined, undefined];
    Object.assign(this.host, { role: "listbox", ariaLabel: "Basic blocks", tabIndex: 0 });
    this.host.removeAttribute("aria-activedescendant");
    const { layout, position } = last;
    this.viewport.show(svg, layout, position);
    if (!position && drawn[0]) this.viewport.reveal(drawn[0].box, false);
  }

  /** Follows the wave, and then the selection, if they have come to another block. */
  mark(runs: Iterable<number>, current?: number, selected?: number): void {
    this.runs = [...runs];
    const most = Math.max(...this.runs);
    for (const [index, block] of this.blocks.entries()) block.mark(this.runs[index] ?? 0, most, index === current);
    const box = current !== this.current && this.blocks[current ?? -1]?.box;
    if (box) this.viewport.reveal(box, false);
    if (selected !== this.selected) this.goTo(selected, false);
    [this.current, this.selected] = [current, selected];
  }

  /** Says whether the key has a meaning. The toolbar presses keys too. */
  press(key: string): boolean {
    const at = this.cursor ?? this.current;
    const actions: Record<string, () => void> = {
      "+": () => this.viewport.zoomBy(ZOOM_STEP),
      "=": () => this.viewport.zoomBy(ZOOM_STEP),
      "-": () => this.viewport.zoomBy(1 / ZOOM_STEP),
      "0": () => this.viewport.fit(),
      n: () => this.goTo(Math.min((at ?? -1) + 1, this.blocks.length - 1)),
      p: () => this.goTo(Math.max((at ?? 0) - 1, 0)),
      t: () => this.goTo(this.blocks[at ?? 0]?.block.edges.at(-1)?.to ?? at),
      w: () => this.goTo(this.current ?? at),
      h: () => this.goTo(this.runs.indexOf(Math.max(...this.runs))),
      Enter: () => this.pick(at ?? 0),
    };
    actions[key]?.();
    this.remember();
    return key in actions;
  }

  destroy(): void {
    this.cancel();
  }

  /** Gives nothing if it is cancelled. */
  private layOut(blocks: Block[]): Promise<Layout | undefined> {
    const worker = new Worker(new URL("graph-layout.js", import.meta.url), { type: "module" });
    const laidOut = new Promise<Layout | undefined>((resolve, reject) => {
      this.cancel = (): void => resolve(undefined);
      worker.onmessage = ({ data }: MessageEvent<Layout>): void => resolve(data);
      worker.onerror = reject;
      worker.postMessage(blocks);
    });
    return laidOut.finally(() => worker.terminate());
  }

  private goTo(index: number | undefined, toRead = true): void {
    const block = this.blocks[index ?? -1];
    this.blocks[this.cursor ?? -1]?.select(false);
    this.cursor = block && index;
    if (!block) return void this.host.removeAttribute("aria-activedescendant");
    block.select(true);
    this.host.setAttribute("aria-activedescendant", block.element.id);
    this.viewport.reveal(block.box, toRead);
  }

  private pick(index: number): void {
    this.remember();
    const row = this.blocks[index]?.block.row;
    if (row !== undefined) this.picked(row);
  }

  private remember(): void {
    if (last && this.blocks.length > 0 && this.host.clientHeight > 0) last.position = this.viewport.position();
  }
}
