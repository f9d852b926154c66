// The layer that takes the pointer. plotly.js throttles its own selection events to 100 ms.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useExplorer } from "../../explorer";
import type { Plot, Point, RowCard } from "../../protocol";
import { useStore } from "../../store";
import { type Drag, holds, startDrag, type Tool } from "./drags";
import { gestureOf, PLOT_KEYS, SELECT_KEY } from "./keys";
import { corners, distance, Scale } from "./scale";

const CLICK_PX = 3;
const HOVER_PX = 10;

interface Props {
  view: string;
  tool: Tool;
  scale: Scale;
  plot: Plot;
  marked: Point | null;
  /** False where a box takes in the plot's whole height. */
  isArea: boolean;
  selects: boolean;
}

export function Surface({ view, tool, scale, plot, marked, isArea, selects }: Props) {
  const { transport, tip } = useExplorer();
  const isWaiting = useStore(transport.waiting);
  const svg = useRef<SVGSVGElement>(null);
  const drag = useRef<(Drag & { from: Point; moved: boolean }) | null>(null);
  const hovers = useRef(0);
  const wheeled = useRef<Scale | null>(null);
  const [sketch, setSketch] = useState<Point[] | null>(null);
  const [hovered, setHovered] = useState<Point | null>(null);
  const [isOverBox, setOverBox] = useState(false);

  // The hand's own outline stays until the kernel has answered with the exact one.
  useLayoutEffect(() => {
    if (!isWaiting && !drag.current) setSketch(null);
    if (!isWaiting) wheeled.current = null;
  }, [isWaiting]);

  const { left, top, width, height } = scale.area;
  const settled = plot.outline?.map((point) => scale.toPixels(point)) ?? null;
  const box = plot.is_box && tool === "box" ? settled : null;
  const origin = (): Point => {
    const bounds = (svg.current as SVGSVGElement).getBoundingClientRect();
    return [bounds.left + left, bounds.top + top];
  };
  const pixelOf = (event: MouseEvent): Point => {
    const [x, y] = origin();
    return [event.clientX - x, event.clientY - y];
  };

  const pointing = (pixel: Point): { at: Point; reach: Point } => {
    const [at, far] = [
      scale.toData(pixel),
      scale.toData([pixel[0] + HOVER_PX, pixel[1] - HOVER_PX]),
    ];
    return { at, reach: [far[0] - at[0], far[1] - at[1]] };
  };
  const endHover = () => {
    hovers.current++;
    setHovered(null);
    tip.set(null);
  };
  const hover = async (pixel: Point) => {
    setOverBox(!!box && holds(box, pixel));
    const asked = hovers.current;
    const reply = await transport.ask<RowCard | null>({
      type: "hover",
      view,
      ...pointing(pixel),
    });
    if (!reply || asked !== hovers.current || !svg.current) return;
    setHovered(reply.answer?.at ?? null);
    if (!reply.answer) return tip.set(null);
    const [[x, y], [across, down]] = [origin(), scale.toPixels(reply.answer.at)];
    const anchor = {
      left: x + across - 6,
      right: x + across + 6,
      top: y + down - 12,
      bottom: y + down,
    };
    tip.set({ anchor, title: reply.answer.title, details: reply.answer.details });
  };

  const onPointerDown = (event: PointerEvent) => {
    if (event.button !== 0) return;
    svg.current?.setPointerCapture(event.pointerId);
    const from = pixelOf(event);
    drag.current = { ...startDrag(tool, view, scale, from, box), from, moved: false };
    endHover();
  };
  const follow = (event: PointerEvent, isLast: boolean) => {
    const [current, pixel] = [drag.current, pixelOf(event)];
    if (!current) return;
    current.moved ||= distance(current.from, pixel) > CLICK_PX;
    if (!current.moved) return;
    const { outline, gesture } = current.move(pixel);

    if (gesture && (isLast || current.live))
      transport.send(gesture, { key: `${gesture.type} ${view}`, passing: !isLast });
    const isRange = !isArea && tool === "box";
    const shown =
      isRange && outline ? outline.map(([x], at): Point => [x, at < 2 ? 0 : height]) : outline;
    setSketch(isLast && !transport.waiting.value ? null : shown);
  };
  const onPointerUp = (event: PointerEvent) => {
    follow(event, true);
    const clicked = drag.current && !drag.current.moved;
    drag.current = null;
    const isInBrush = isArea && settled && holds(settled, pixelOf(event));
    if (clicked && (tool === "box" || tool === "lasso") && !isInBrush && (settled || !isArea)) {
      transport.send({ type: "tap", view, ...pointing(pixelOf(event)) });
    }
  };
  // A plain wheel scrolls the notebook. A pinch arrives as a wheel with Ctrl.
  const onWheel = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const [x, y] = pixelOf(event);
    const factor = Math.exp(Math.max(-0.4, Math.min(0.4, event.deltaY / 200)));
    const window = corners(
      [x * (1 - factor), y * (1 - factor)],
      [x + (width - x) * factor, y + (height - y) * factor],
    );
    const to = (wheeled.current ?? scale).spans(window);
    wheeled.current = new Scale(scale.area, ...to);
    endHover();
    transport.send({ type: "zoom", view, to }, { key: `zoom ${view}`, passing: true });
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey);
    const gesture = isPlain && gestureOf(event.key, view, scale, selects);
    if (!gesture) return;
    event.preventDefault();
    transport.send(gesture, { key: `${gesture.type} ${view}` });
  };

  const keys = selects ? `${PLOT_KEYS} ${SELECT_KEY}` : PLOT_KEYS;
  const outline = sketch ?? settled;
  const ring = hovered ?? marked;
  const [ringX, ringY] = ring ? scale.toPixels(ring) : [];
  return (
    <svg
      class={`ee-surface ee-tool-${isOverBox && box ? "slide" : tool}`}
      role="application"
      aria-label={`${plot.description}. ${keys}`}
      tabindex={0}
      onKeyDown={onKeyDown}
      onFocus={({ currentTarget }) =>
        currentTarget.matches(":focus-visible") &&
        tip.set({ anchor: currentTarget.getBoundingClientRect(), text: keys })
      }
      onBlur={() => tip.set(null)}
      ref={svg}
      onPointerDown={onPointerDown}
      onPointerMove={(event) => (drag.current ? follow(event, false) : hover(pixelOf(event)))}
      onPointerUp={onPointerUp}
      onPointerCancel={() => {
        drag.current = null;
        setSketch(null);
      }}
      onPointerLeave={endHover}
      onDblClick={() => transport.send({ type: "zoom", view, to: null })}
      onWheel={onWheel}
    >
      <svg x={left} y={top} width={width} height={height} aria-hidden="true">
        {outline && <polygon class="ee-brush" points={outline.join(" ")} />}
        {ring && <circle class="ee-ring" cx={ringX} cy={ringY} r={6} />}
      </svg>
    </svg>
  );
}
