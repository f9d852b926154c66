import { useRef, useState } from "preact/hooks";
import { useExplorer } from "../explorer";
import { moveFocus } from "../host/keys";
import type { BarChart as BarChartFrame, ChooseBars } from "../protocol";
import { BarMarks } from "./BarMarks";

interface Props {
  title: string;
  chart: BarChartFrame;
  chosen: number[] | null;
  onChoose(
    first: number,
    last: number,
    mode: ChooseBars["mode"],
    options?: { key: string; passing: boolean },
  ): void;
}

const percent = (share: number) => `${100 * Math.min(Math.max(share, 0), 1)}%`;
const adds = (event: MouseEvent | KeyboardEvent) =>
  event.shiftKey || event.ctrlKey || event.metaKey;

export function BarChart({ title, chart, chosen, onChoose }: Props) {
  const { tip, isLive } = useExplorer();
  const { bars } = chart;
  const list = useRef<HTMLDivElement>(null);
  const [drag, setDrag] = useState<{ first: number; last: number } | null>(null);
  const start = useRef<{ first: number; last: number; moved: boolean } | null>(null);
  const [focused, setFocused] = useState(0);

  const barAt = ({ clientX }: PointerEvent) => {
    const { left, width } = (list.current as HTMLElement).getBoundingClientRect();
    return Math.min(
      Math.max(Math.floor(((clientX - left) / width) * bars.length), 0),
      bars.length - 1,
    );
  };
  const describe = (at: number) => {
    const [bar, element] = [bars[at], list.current?.children[at]];
    if (bar && element) {
      tip.set({
        anchor: element.getBoundingClientRect(),
        title: `${title}: ${bar.label}`,
        details: bar.details,
      });
    }
  };
  const onPointerDown = (event: PointerEvent) => {
    if (event.button !== 0 || !isLive) return;
    list.current?.setPointerCapture(event.pointerId);
    start.current = { first: barAt(event), last: barAt(event), moved: false };
    setDrag({ ...start.current });
    tip.set(null);
  };
  const onPointerMove = (event: PointerEvent) => {
    const [begun, last] = [start.current, barAt(event)];
    if (!begun) return describe(last);
    if (last === begun.last) return;
    Object.assign(begun, { last, moved: true });
    setDrag({ ...begun });
    if (!adds(event)) onChoose(begun.first, last, "drag", { key: title, passing: true });
  };
  const end = () => {
    start.current = null;
    setDrag(null);
  };
  const onPointerUp = (event: PointerEvent) => {
    if (!start.current) return;
    const { first, last, moved } = start.current;
    if (adds(event)) onChoose(first, last, "toggle");
    else if (moved) onChoose(first, last, "drag", { key: title, passing: false });
    else onChoose(first, last, "click");
    end();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const items = [...(list.current?.children ?? [])] as HTMLElement[];
    const at = items.indexOf(event.target as HTMLElement);
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      onChoose(at, at, adds(event) ? "toggle" : "click");
    }
    moveFocus(event, items, "across");
  };

  const isChosen = (at: number) =>
    drag
      ? at >= Math.min(drag.first, drag.last) && at <= Math.max(drag.first, drag.last)
      : !!chosen?.includes(at);

  return (
    <figure class="ee-bar-chart">
      <figcaption title={title}>{title}</figcaption>
      <div class="ee-bar-scale" aria-hidden="true">
        <span>{chart.top}</span>
        <span>{chart.foot}</span>
      </div>
      <div
        class="ee-bars"
        role="listbox"
        aria-label={title}
        aria-multiselectable="true"
        aria-orientation="horizontal"
        ref={list}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onPointerCancel={end}
        onPointerLeave={() => tip.set(null)}
        onKeyDown={onKeyDown}
      >
        {bars.map((bar, at) => (
          <div
            key={at}
            class="ee-bar"
            role="option"
            tabIndex={at === Math.min(focused, bars.length - 1) ? 0 : -1}
            aria-selected={isChosen(at)}
            aria-label={`${bar.label}: ${bar.details.map((pair) => pair.join(" ")).join(", ")}`}
            onFocus={(event) => {
              setFocused(at);
              if (event.currentTarget.matches(":focus-visible")) describe(at);
            }}
            onBlur={() => tip.set(null)}
          />
        ))}
      </div>
      <BarMarks chart={chart} isDimmed={(at) => !!(chosen || drag) && !isChosen(at)} />
      <div
        class={
          chart.labels.some((each) => each.is_lower)
            ? "ee-bar-labels ee-staggered"
            : "ee-bar-labels"
        }
        aria-hidden="true"
      >
        {chart.labels.map(({ text, at, width, align, is_lower }) => (
          <span
            key={at}
            class={`ee-align-${align}${is_lower ? " ee-lower-label" : ""}`}
            style={{ left: percent(at / bars.length), maxWidth: percent(width / bars.length) }}
          >
            {text}
          </span>
        ))}
      </div>
    </figure>
  );
}
