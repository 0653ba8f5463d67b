// Pan and zoom. The host scrolls, so the wheel, the scroll bars, the arrow keys and touch need nothing more.

import type { Box, Point } from "./types";

const LARGEST_ZOOM = 2;
/** Below this, instructions are too small to read, and are not drawn. */
const LEGIBLE_ZOOM = 0.45;
/** A press that moves further than this many pixels is a drag, and no click. */
const CLICK_SLACK = 4;

export interface Position {
  zoom: number;
  /** The point of the drawing that is in the middle of the host. */
  centre: Point;
}

export class Viewport {
  /** Whether the last press was a drag. */
  hasDragged = false;
  private zoom = 1;
  private svg?: SVGElement;
  private size = { width: 1, height: 1 };

  constructor(private readonly host: HTMLElement) {
    host.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    host.addEventListener("pointerdown", (event) => this.onPress(event));
  }

  /** Without a position it starts at the top, as wide as is still legible. */
  show(svg: SVGElement, size: { width: number; height: number }, position?: Position): void {
    [this.svg, this.size] = [svg, size];
    this.host.replaceChildren(svg);
    const zoom = Math.min(1, Math.max(0.75, this.host.clientWidth / size.width));
    this.place(position ?? { zoom, centre: { x: size.width / 2, y: 0 } }, this.middle());
  }

  position(): Position {
    return { zoom: this.zoom, centre: this.pointAt(this.middle()) };
  }

  /** The point of the drawing at `anchor`, a point of the window, stays where it is. */
  zoomBy(factor: number, anchor = this.middle()): void {
    this.place({ zoom: this.zoom * factor, centre: this.pointAt(anchor) }, anchor);
  }

  fit(): void {
    this.place({ zoom: this.smallestZoom(), centre: { x: 0, y: 0 } }, this.middle());
  }

  /** Brings a box to the middle, unless it is in view. With `toRead`, it also zooms in far enough for that. */
  reveal({ x, y, width, height }: Box, toRead: boolean): void {
    const { left, top } = this.host.getBoundingClientRect();
    const first = this.pointAt({ x: left, y: top });
    const last = this.pointAt({ x: left + this.host.clientWidth, y: top + this.host.clientHeight });
    const zoom = toRead && this.zoom < LEGIBLE_ZOOM ? 1 : this.zoom;
    if (zoom === this.zoom && x >= first.x && y >= first.y && x + width <= last.x && y + height <= last.y) return;
    this.place({ zoom, centre: { x: x + width / 2, y: y + height / 2 } }, this.middle());
  }

  /** It listens on the window, since a quick drag leaves the host with its first move. */
  private onPress(press: PointerEvent): void {
    this.hasDragged = false;
    const { left, top } = this.host.getBoundingClientRect();
    const isOnBar = press.clientX - left >= this.host.clientWidth || press.clientY - top >= this.host.clientHeight;
    if (press.pointerType !== "mouse" || press.button !== 0 || isOnBar) return;
    const held = new AbortController();
    let last = press;
    const drag = (event: PointerEvent): void => {
      const [x, y] = [last.clientX - event.clientX, last.clientY - event.clientY];
      this.hasDragged ||= Math.hypot(x, y) > CLICK_SLACK;
      if (!this.hasDragged) return;
      last = event;
      this.host.scrollBy(x, y);
    };
    addEventListener("pointermove", drag, { signal: held.signal });
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, () => held.abort(), { signal: held.signal });
  }

  private onWheel(event: WheelEvent): void {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    // A pinch comes in small steps, and a wheel's notch in one large one.
    this.zoomBy(Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100), { x: event.clientX, y: event.clientY });
  }

  private smallestZoom(): number {
    return Math.min(1, this.host.clientWidth / this.size.width, this.host.clientHeight / this.size.height);
  }

  private middle(): Point {
    const { left, top } = this.host.getBoundingClientRect();
    return { x: left + this.host.clientWidth / 2, y: top + this.host.clientHeight / 2 };
  }

  private pointAt({ x, y }: Point): Point {
    const { left, top } = (this.svg ?? this.host).getBoundingClientRect();
    return { x: (x - left) / this.zoom, y: (y - top) / this.zoom };
  }

  private place({ zoom, centre }: Position, anchor: Point): void {
    if (!this.svg) return;
    this.zoom = Math.min(LARGEST_ZOOM, Math.max(this.smallestZoom(), zoom)) || 1;
    this.svg.setAttribute("width", `${Math.floor(this.size.width * this.zoom)}`);
    this.svg.setAttribute("height", `${Math.floor(this.size.height * this.zoom)}`);
    this.svg.classList.toggle("distant", this.zoom < LEGIBLE_ZOOM);
    const there = this.pointAt(anchor);
    this.host.scrollBy((centre.x - there.x) * this.zoom, (centre.y - there.y) * this.zoom);
  }
}
