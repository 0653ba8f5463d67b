// Blocks and edges as SVG. Their colours are in static/styles/panels/graph.css.

import { BLOCK, type Block, type Box, type Layout, type Point } from "./types";

const SHADES = 5;
const CORNER = 10;
/** Of a block's title, beside its count of runs. */
const TITLE_CHARACTERS = 21;

function element(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(...children);
  return made;
}

function clipped(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
}

function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Through the points, with rounded corners. */
function pathOf(points: Point[]): string {
  const toward = (from: Point, to: Point): string => {
    const share = Math.min(0.5, CORNER / Math.hypot(to.x - from.x, to.y - from.y));
    return `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
  };
  const piece = (point: Point, index: number): string => {
    const [before, after, at] = [points[index - 1], points[index + 1], `${point.x} ${point.y}`];
    if (!before) return `M${at}`;
    return after ? `L${toward(point, before)}Q${at} ${toward(point, after)}` : `L${at}`;
  };
  return points.map(piece).join("");
}

function arrowHead(kind: string): SVGElement {
  const size = { markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", refX: 8, refY: 4, orient: "auto" };
  return element(
    "marker",
    { id: `arrow-${kind}`, ...size },
    element("path", { class: `head ${kind}`, d: "M0 0L8 4L0 8z" }),
  );
}

export class DrawnBlock {
  readonly element: SVGElement;
  private readonly title: SVGElement;
  private readonly count: SVGElement;
  private state = "";

  constructor(
    readonly block: Block,
    readonly box: Box,
    readonly edges: SVGElement[],
    index: number,
    private readonly successors: string,
  ) {
    const { x, y, width, height } = box;
    const line = (text: string, number: number): SVGElement =>
      element(
        "text",
        { x: BLOCK.padding, y: BLOCK.title + (number + 0.8) * BLOCK.line },
        clipped(text, BLOCK.characters),
      );
    this.title = element("text", { class: "title", x: BLOCK.padding, y: 14 });
    this.count = element("text", { class: "runs", x: width - BLOCK.padding, y: 14 });
    this.element = element(
      "g",
      { id: `block-${index}`, role: "option", "data-block": index, transform: `translate(${x} ${y})` },
      element("title", {}, [this.name(), ...block.lines].join("\n")),
      element("rect", { width, height, rx: 4 }),
      this.title,
      this.count,
      ...block.lines.map(line),
    );
  }

  /** The shade goes by the logarithm of `runs`, up to the `most` of any block. */
  mark(runs: number, most: number, isCurrent: boolean): void {
    const shade = runs === 0 ? 0 : Math.max(1, Math.floor(SHADES * (Math.log1p(runs) / Math.log1p(most))));
    const state = `${runs} ${shade} ${isCurrent}`;
    if (state === this.state) return;
    this.state = state;
    const brief = runs.toLocaleString("en", { notation: runs < 100_000 ? "standard" : "compact" });
    this.title.textContent = clipped(
      `${isCurrent ? "▶\ufe0e " : ""}${this.name()}`,
      TITLE_CHARACTERS + 7 - brief.length,
    );
    this.count.textContent = runs === 0 ? "" : `${brief}×`;
    const facts = [this.name(), counted(this.block.instructions, "instruction"), counted(runs, "run"), this.successors];
    this.element.setAttribute("aria-label", facts.filter(Boolean).join(", "));
    this.element.setAttribute("aria-current", isCurrent ? "step" : "false");
    this.element.setAttribute("class", `block shade-${shade}`);
  }

  select(isSelected: boolean): void {
    this.element.setAttribute("aria-selected", `${isSelected}`);
    for (const edge of this.edges) edge.classList.toggle("selected", isSelected);
  }

  private name(): string {
    return [this.block.title, this.block.place].filter(Boolean).join(" · ");
  }
}

export function draw(blocks: Block[], layout: Layout): [SVGElement, DrawnBlock[]] {
  const verbs = { next: "falls through to", taken: "branches to", back: "goes back to" };
  const drawn = layout.boxes.flatMap((box, index) => {
    const block = blocks[index];
    if (!block) return [];
    const edges = block.edges.map(({ kind }, number) => {
      const d = pathOf(layout.routes[index]?.[number] ?? []);
      return element("path", { class: `edge ${kind}`, d, "marker-end": `url(#arrow-${kind})` });
    });
    const successors = block.edges.map(({ to, kind }) => `${verbs[kind]} ${blocks[to]?.title}`).join(", ");
    return new DrawnBlock(block, box, edges, index, successors);
  });
  const svg = element(
    "svg",
    { viewBox: `0 0 ${layout.width} ${layout.height}`, role: "presentation" },
    element("defs", {}, ...Object.keys(verbs).map(arrowHead)),
    element("g", { "aria-hidden": "true" }, ...drawn.flatMap(({ edges }) => edges)),
    ...drawn.map((block) => block.element),
  );
  return [svg, drawn];
}
