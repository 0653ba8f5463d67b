// What the core, the drawing and the layout's worker hand each other.

/** As crates/core/src/view/graph.rs writes it. */
export interface Block {
  /** In the listing. */
  row: number;
  title: string;
  /** In the source that the program was compiled from. */
  place: string | null;
  instructions: number;
  lines: string[];
  edges: { to: number; kind: "next" | "taken" | "back" }[];
}

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Layout {
  width: number;
  height: number;
  /** For each block. */
  boxes: Box[];
  /** For each block and each of its edges, from the block to its target. */
  routes: Point[][][];
}

/** In pixels at a zoom of 1. static/styles/panels/graph.css has the font that fits them. */
export const BLOCK = { width: 232, padding: 6, title: 20, line: 15, characters: 33 };
