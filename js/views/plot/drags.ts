// What each tool makes of a drag: a shape to draw at once, and a gesture for the kernel.
import type { Gesture, Point } from "../../protocol";
import { corners, distance, type Scale, spanOf } from "./scale";

export type Tool = "box" | "lasso" | "zoom" | "pan";

export interface Step {
  /** In pixels. */
  outline: Point[] | null;
  gesture: Gesture | null;
}

export interface Drag {
  move(to: Point): Step;
  /** Whether the kernel follows each step, or only the last. */
  live: boolean;
}

const LASSO_STEP_PX = 3;
const MOST_LASSO_POINTS = 500;

export function startDrag(
  tool: Tool,
  view: string,
  scale: Scale,
  from: Point,
  box: Point[] | null,
): Drag {
  if (tool === "lasso") return lasso(view, scale, from);
  if (tool === "pan") return pan(view, scale, from);
  if (tool === "zoom")
    return { ...rectangle(scale, from, (to) => ({ type: "zoom", view, to })), live: false };
  const brush = ([x, y]: ReturnType<Scale["spans"]>): Gesture => ({ type: "brush", view, x, y });
  return box && holds(box, from) ? slide(scale, from, box, brush) : rectangle(scale, from, brush);
}

type FromSpans = (spans: ReturnType<Scale["spans"]>) => Gesture;

export function holds(box: Point[], [across, down]: Point) {
  const [left, right] = spanOf(box.map(([x]) => x));
  const [top, bottom] = spanOf(box.map(([, y]) => y));
  return across > left && across < right && down > top && down < bottom;
}

function rectangle(scale: Scale, from: Point, gesture: FromSpans): Drag {
  return {
    live: true,
    move(to) {
      const outline = corners(scale.clamp(from), scale.clamp(to));
      return { outline, gesture: gesture(scale.spans(outline)) };
    },
  };
}

function slide(scale: Scale, from: Point, box: Point[], gesture: FromSpans): Drag {
  const shift = (axis: 0 | 1, wanted: number, room: number) => {
    const [low, high] = spanOf(box.map((corner) => corner[axis]));
    return Math.min(Math.max(wanted, Math.min(-low, 0)), Math.max(room - high, 0));
  };
  return {
    live: true,
    move(to) {
      const across = shift(0, to[0] - from[0], scale.area.width);
      const down = shift(1, to[1] - from[1], scale.area.height);
      const outline = box.map(([x, y]): Point => [x + across, y + down]);
      return { outline, gesture: gesture(scale.spans(outline)) };
    },
  };
}

function lasso(view: string, scale: Scale, from: Point): Drag {
  let outline = [scale.clamp(from)];
  return {
    live: true,
    move(to) {
      const next = scale.clamp(to);
      if (distance(outline.at(-1) ?? next, next) >= LASSO_STEP_PX) outline = [...outline, next];
      if (outline.length > MOST_LASSO_POINTS) outline = outline.filter((_, at) => at % 2 === 0);
      const points = outline.map((pixel) => scale.toData(pixel));
      return { outline, gesture: points.length < 3 ? null : { type: "lasso", view, points } };
    },
  };
}

function pan(view: string, scale: Scale, from: Point): Drag {
  return {
    live: true,
    move(to) {
      const [left, top] = [from[0] - to[0], from[1] - to[1]];
      const window = corners([left, top], [left + scale.area.width, top + scale.area.height]);
      return { outline: null, gesture: { type: "zoom", view, to: scale.spans(window) } };
    },
  };
}
