import type { PlotBackdrop, Point, Span } from "../../protocol";

/** The plotting area, in pixels from the chart's top left. */
export interface Area {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** Between data and pixels. Pixels count from the top left of the plotting area. */
export class Scale {
  constructor(
    readonly area: Area,
    readonly x: Span,
    readonly y: Span,
  ) {}

  toData([across, down]: Point): Point {
    return [
      this.x[0] + (across / this.area.width) * (this.x[1] - this.x[0]),
      this.y[1] - (down / this.area.height) * (this.y[1] - this.y[0]),
    ];
  }

  toPixels([x, y]: Point): Point {
    return [
      ((x - this.x[0]) / (this.x[1] - this.x[0])) * this.area.width,
      ((this.y[1] - y) / (this.y[1] - this.y[0])) * this.area.height,
    ];
  }

  clamp([across, down]: Point): Point {
    return [
      Math.min(Math.max(across, 0), this.area.width),
      Math.min(Math.max(down, 0), this.area.height),
    ];
  }

  /** The data spans of a set of pixels. */
  spans(pixels: Point[]): [Span, Span] {
    const points = pixels.map((pixel) => this.toData(pixel));
    return [spanOf(points.map(([x]) => x)), spanOf(points.map(([, y]) => y))];
  }
}

export const spanOf = (values: number[]): Span => [Math.min(...values), Math.max(...values)];

export const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export const corners = ([x0, y0]: Point, [x1, y1]: Point): Point[] => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1],
];

/** Where the points and the raster lie in a view of this size: all of it, unless a report zooms. */
export function drawnArea({ x, y, drawn }: PlotBackdrop, width: number, height: number): Area {
  const scale = new Scale({ left: 0, top: 0, width, height }, x, y);
  const [left, top] = scale.toPixels([drawn[0][0], drawn[1][1]]);
  const [right, bottom] = scale.toPixels([drawn[0][1], drawn[1][0]]);
  return { left, top, width: right - left, height: bottom - top };
}
