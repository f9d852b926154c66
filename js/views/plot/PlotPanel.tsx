import { useRef, useState } from "preact/hooks";
import { useExplorer } from "../../explorer";
import type { Backdrop, Frame, Picker, Plot, PlotBackdrop } from "../../protocol";
import { useStore } from "../../store";
import { ColumnPicker } from "../ColumnPicker";
import { IconButton } from "../Icon";
import { Term } from "../Term";
import { Cloud } from "./Cloud";
import type { Tool } from "./drags";
import { Surface } from "./Surface";
import { Scale } from "./scale";
import { useAxes } from "./useAxes";

const TOOLS: Array<[Tool, string]> = [
  ["box", "Select a box"],
  ["lasso", "Select with a lasso"],
  ["zoom", "Zoom to a box, or Ctrl and scroll"],
  ["pan", "Pan"],
];
const UNUSED: Record<PlotBackdrop["selects"], Tool[]> = {
  areas: [],
  ranges: ["lasso"],
  nothing: ["box", "lasso"],
};

export function PlotPanel({
  view,
  frame,
  backdrop,
}: {
  view: string;
  frame: Frame;
  backdrop: Backdrop;
}) {
  const { transport, isLive } = useExplorer();
  const [chosenTool, setTool] = useState<Tool>("box");
  const [plot, behind] = [frame.plots[view], backdrop.plots[view]];
  if (!plot || !behind) return null;

  const tools = TOOLS.filter(
    ([each]) => !UNUSED[isLive ? behind.selects : "nothing"].includes(each),
  );
  const tool = tools.some(([each]) => each === chosenTool) ? chosenTool : "zoom";
  const picker = (channel: Picker["channel"]) =>
    behind.pickers
      .filter((each) => each.channel === channel)
      .map((each) => (
        <ColumnPicker
          key={channel}
          view={view}
          picker={each}
          help={channel === "y" ? behind.help : null}
        />
      ));
  const showAll = () => {
    transport.send({ type: "zoom", view, to: null });
    if (tool === "zoom" || tool === "pan") setTool("box");
  };
  return (
    <section class="ee-panel" aria-label={plot.description}>
      <div class="ee-toolbar">
        <div class="ee-pickers">
          {behind.title && (
            <Term help={behind.help}>
              <strong>{behind.title}</strong>
            </Term>
          )}
          {picker("y")}
          {picker("x")}
        </div>
        <div class="ee-tools">
          {tools.map(([each, label]) => (
            <IconButton
              key={each}
              icon={each}
              label={label}
              pressed={tool === each}
              onClick={() => setTool(each)}
            />
          ))}
          {behind.bulk && !behind.zoomed ? (
            <IconButton
              icon="bulk"
              label="Zoom past the outliers"
              onClick={() => transport.send({ type: "zoom", view, to: behind.bulk })}
            />
          ) : (
            <IconButton
              icon="whole"
              label="Show everything"
              disabled={!behind.zoomed}
              onClick={showAll}
            />
          )}
        </div>
      </div>
      <Chart view={view} tool={tool} plot={plot} backdrop={behind} />
      <div class="ee-caption">
        {picker("colour")}
        {behind.legend.length ? (
          <div class="ee-legend">
            {behind.legend.map(({ colour, label }) => (
              <span key={label} title={label}>
                <i class="ee-swatch" style={{ background: colour }} /> {label}
              </span>
            ))}
          </div>
        ) : (
          <span title={plot.caption}>{plot.caption}</span>
        )}
      </div>
    </section>
  );
}

interface ChartProps {
  view: string;
  tool: Tool;
  plot: Plot;
  backdrop: PlotBackdrop;
}

function Chart({ view, tool, plot, backdrop }: ChartProps) {
  const { marked: markedStore, isLive } = useExplorer();
  const marked = useStore(markedStore);
  const axes = useRef<HTMLDivElement>(null);
  const area = useAxes(axes, plot.figure);

  return (
    <div class="ee-chart" data-view={view}>
      {area && backdrop.selects === "areas" && (
        <Cloud area={area} plot={plot} backdrop={backdrop} />
      )}
      <div class="ee-axes" ref={axes} aria-hidden="true" />
      {area && (
        <Surface
          view={view}
          tool={tool}
          scale={new Scale(area, backdrop.x, backdrop.y)}
          plot={plot}
          selects={isLive && backdrop.selects !== "nothing"}
          isArea={backdrop.selects === "areas"}
          marked={view === "scatter" ? marked : null}
        />
      )}
    </div>
  );
}
