// The worker that lays a graph out, so that the page stays live however long that takes.

import { Graph, layout } from "@dagrejs/dagre";
import { BLOCK, type Block, type Box, type Layout, type Point } from "./graph/types";

/** A layout's time goes by the layers that its edges cross. Edges beyond this many in all run down the margin. */
const MOST_CROSSED = 4000;
/** dagre recurses once for each layer, and a worker's stack is small. So a larger graph is laid out in parts. */
const LARGEST_PART = 400;
const LANE = 10;
const LANES = 12;

interface Link {
  from: number;
  to: number;
  isBack: boolean;
  /** Tells it from any other between the same blocks. */
  name: string;
}

interface Placed {
  boxes: Box[];
  routes: Map<Link, Point[]>;
}

/** The shortest first, and each block's shortest way in whatever its length, since that gives the block its layer. */
function linksToLayOut(links: Link[]): Link[] {
  const length = ({ from, to }: Link): number => Math.abs(from - to);
  const entered = new Set<number>();
  let crossed = 0;
  const kept = links
    .toSorted((one, other) => length(one) - length(other))
    .filter((link) => {
      const isFirst = !link.isBack && !entered.has(link.to);
      if (isFirst) entered.add(link.to);
      crossed += length(link);
      return isFirst || crossed <= MOST_CROSSED;
    });
  return links.filter(Set.prototype.has, new Set(kept));
}

/** Lays out the blocks from `first` on with the links among them, below `top`. Gives its height. */
function layOutPart(blocks: Block[], first: number, top: number, links: Link[], placed: Placed): number {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 24, edgesep: 12, ranksep: 30, marginx: 16, marginy: 12, ranker: "tight-tree" });
  for (const [index, { lines }] of blocks.entries()) {
    const height = BLOCK.title + lines.length * BLOCK.line + BLOCK.padding;
    graph.setNode(`${first + index}`, { width: BLOCK.width, height });
  }
  // Back edges are turned round, so that a loop's header stays on top.
  const ends = ({ from, to, isBack }: Link): [string, string] => (isBack ? [`${to}`, `${from}`] : [`${from}`, `${to}`]);
  const isWithin = (link: Link): boolean => link.from !== link.to && ends(link).every((end) => graph.hasNode(end));
  const own = linksToLayOut(links.filter(isWithin));
  for (const link of own) graph.setEdge(...ends(link), { weight: link.to === link.from + 1 ? 3 : 1 }, link.name);
  layout(graph);

  for (const index of blocks.keys()) {
    const { x, y, width, height } = graph.node(`${first + index}`);
    placed.boxes.push({ x: x - width / 2, y: top + y - height / 2, width, height });
  }
  for (const link of own) {
    const points: Point[] = graph.edge(...ends(link), link.name).points;
    const route = points.map(({ x, y }) => ({ x, y: top + y }));
    placed.routes.set(link, link.isBack ? route.toReversed() : route);
  }
  return graph.graph().height;
}

/** Out of one block's right side, down the line at `x`, and into the other's. */
function detour(from: Box, to: Box, x: number): Point[] {
  const [start, end] = [from.y + from.height - 10, to.y + 10];
  return [
    { x: from.x + from.width, y: start },
    { x, y: start },
    { x, y: end },
    { x: to.x + to.width, y: end },
  ];
}

function layOut(blocks: Block[]): Layout {
  const links = blocks.map(({ edges }, from) =>
    edges.map(({ to, kind }, index): Link => ({ from, to, isBack: kind === "back", name: `${from} ${index}` })),
  );
  const placed: Placed = { boxes: [], routes: new Map() };
  let height = 0;
  for (let first = 0; first < blocks.length; first += LARGEST_PART) {
    height += layOutPart(blocks.slice(first, first + LARGEST_PART), first, height, links.flat(), placed);
  }

  // dagre's own width leaves out edges that go round the outermost blocks.
  const { boxes } = placed;
  const xs = [...placed.routes.values()].flat().map(({ x }) => x);
  xs.push(...boxes.flatMap(({ x, width }) => [x, x + width]));
  const left = xs.reduce((least, x) => Math.min(least, x)) - LANE;
  const margin = xs.reduce((most, x) => Math.max(most, x)) + LANE;
  let right = margin;
  const route = (link: Link): Point[] => {
    const [known, from, to] = [placed.routes.get(link), boxes[link.from], boxes[link.to]];
    if (known || !from || !to) return known ?? [];
    const x = from === to ? from.x + from.width + 14 : margin + LANE * (link.to % LANES);
    right = Math.max(right, x + LANE);
    return detour(from, to, x);
  };
  const shifted = <T extends Point>(point: T): T => ({ ...point, x: point.x - left });
  const routes = links.map((own) => own.map((link) => route(link).map(shifted)));
  return { width: right - left, height, boxes: boxes.map(shifted), routes };
}

self.onmessage = ({ data }: MessageEvent<Block[]>): void => self.postMessage(layOut(data));
