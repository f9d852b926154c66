// A plot by keyboard: zoom, pan, and select what is in view.
import type { Gesture } from "../../protocol";
import { corners, type Scale } from "./scale";

export const PLOT_KEYS = "Plus and minus zoom, the arrows pan, and 0 shows everything.";
export const SELECT_KEY = "Enter selects the rows in view.";

/** Each key's shift across and down, as shares of the view, and its change of size. */
const MOVES: Record<string, [number, number, number]> = {
  ArrowLeft: [-0.2, 0, 1],
  ArrowRight: [0.2, 0, 1],
  ArrowUp: [0, -0.2, 1],
  ArrowDown: [0, 0.2, 1],
  "+": [0, 0, 2 / 3],
  "=": [0, 0, 2 / 3],
  "-": [0, 0, 3 / 2],
};

export function gestureOf(
  key: string,
  view: string,
  scale: Scale,
  selects: boolean,
): Gesture | null {
  if (key === "0") return { type: "zoom", view, to: null };
  if (key === "Enter" && selects) return { type: "brush", view, x: scale.x, y: scale.y };
  const move = MOVES[key];
  if (!move) return null;
  const [[across, down, size], { width, height }] = [move, scale.area];
  const corner = (side: number): [number, number] => [
    width * (0.5 + across + (side * size) / 2),
    height * (0.5 + down + (side * size) / 2),
  ];
  return { type: "zoom", view, to: scale.spans(corners(corner(-1), corner(1))) };
}
