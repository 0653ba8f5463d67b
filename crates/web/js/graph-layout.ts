// The worker that lays a graph out, so that the page stays live however long that takes.

import { Graph, layout } from "@dagrejs/dagre";
import { BLOCK, type Block, type Box, type Layout, type Point } from "./graph/types";

/** A layout's time goes by the layers that its edges cross. Edges beyond this many in all run down the margin. */
const MOST_CROSSED = 4000;
const LANE = 10;
const LANES = 12;

interface Link {
  from: number;
  to: number;
  isBack: boolean;
  /** Tells it from any other between the same blocks. */
  name: string;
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

function layOut(blocks: Block[]): Layout {
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 24, edgesep: 12, ranksep: 30, marginx: 16, marginy: 12, ranker: "tight-tree" });
  for (const [index, { lines }] of blocks.entries()) {
    graph.setNode(`${index}`, { width: BLOCK.width, height: BLOCK.title + lines.length * BLOCK.line + BLOCK.padding });
  }
  const links = blocks.map(({ edges }, from) =>
    edges.map(({ to, kind }, index): Link => ({ from, to, isBack: kind === "back", name: `${from} ${index}` })),
  );
  // Back edges are turned round, so that a loop's header stays on top.
  const ends = ({ from, to, isBack }: Link): [string, string] => (isBack ? [`${to}`, `${from}`] : [`${from}`, `${to}`]);
  for (const link of linksToLayOut(links.flat().filter(({ from, to }) => from !== to))) {
    graph.setEdge(...ends(link), { weight: link.to === link.from + 1 ? 3 : 1 }, link.name);
  }
  layout(graph);

  const boxOf = (index: number): Box => {
    const { x, y, width, height } = graph.node(`${index}`);
    return { x: x - width / 2, y: y - height / 2, width, height };
  };
  const { width, height } = graph.graph();
  // The layout's own width leaves out edges that go round the outermost blocks.
  const bends = graph.edges().flatMap((edge): Point[] => graph.edge(edge).points);
  const margin = bends.reduce((most, { x }) => Math.max(most, x + LANE), width);
  const left = bends.reduce((least, { x }) => Math.min(least, x - LANE), 0);
  let right = margin;
  const route = (link: Link): Point[] => {
    const points: Point[] | undefined = graph.edge(...ends(link), link.name)?.points;
    if (points) return link.isBack ? points.toReversed() : points;
    const [from, to] = [boxOf(link.from), boxOf(link.to)];
    const x = link.from === link.to ? from.x + from.width + 14 : margin + LANE * (link.to % LANES);
    right = Math.max(right, x + LANE);
    const [start, end] = [from.y + from.height - 10, to.y + 10];
    return [
      { x: from.x + from.width, y: start },
      { x, y: start },
      { x, y: end },
      { x: to.x + to.width, y: end },
    ];
  };
  const shifted = <T extends Point>(point: T): T => ({ ...point, x: point.x - left });
  const routes = links.map((own) => own.map((link) => route(link).map(shifted)));
  return { width: right - left, height, boxes: blocks.map((_, index) => shifted(boxOf(index))), routes };
}

self.onmessage = ({ data }: MessageEvent<Block[]>): void => self.postMessage(layOut(data));
