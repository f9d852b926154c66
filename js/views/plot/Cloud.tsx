import { useLayoutEffect, useRef } from "preact/hooks";
import { inflate } from "../../bytes";
import { useExplorer } from "../../explorer";
import type { Plot, PlotBackdrop } from "../../protocol";
import { useStore } from "../../store";
import { readInk } from "./ink";
import { paintPoints } from "./points";
import { rasterImage } from "./raster";
import { type Area, drawnArea } from "./scale";

function put(canvas: HTMLCanvasElement, image: ImageData) {
  // Setting a size reallocates the canvas, even when it is the same.
  if (canvas.width !== image.width) canvas.width = image.width;
  if (canvas.height !== image.height) canvas.height = image.height;
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

/** The rows: a density raster where they are many, and points where they are few. */
export function Cloud({
  area,
  plot,
  backdrop,
}: {
  area: Area;
  plot: Plot;
  backdrop: PlotBackdrop;
}) {
  const theme = useStore(useExplorer().theme);
  const raster = useRef<HTMLCanvasElement>(null);
  const points = useRef<HTMLCanvasElement>(null);

  useLayoutEffect(() => {
    if (!points.current) return;
    const states = inflate(plot.point_states);
    const ink = readInk(points.current, backdrop, states.includes(0) || !!plot.context);
    if (raster.current && backdrop.raster)
      put(raster.current, rasterImage(backdrop.raster, plot, ink));
    const pixels = (length: number) => Math.max(Math.round(length * devicePixelRatio), 1);
    const image = new ImageData(pixels(area.width), pixels(area.height));
    paintPoints(image, devicePixelRatio, backdrop, states, ink);
    put(points.current, image);
  }, [area, backdrop, theme, plot.point_states, plot.context, plot.selected, plot.colours]);

  const drawn = drawnArea(backdrop, area.width, area.height);
  return (
    <div class="ee-cloud" style={inPixels(area)}>
      {backdrop.raster && (
        <canvas
          ref={raster}
          style={inPixels(drawn)}
          class={drawn.width > 2 * area.width ? "ee-magnified" : undefined}
        />
      )}
      <canvas ref={points} />
    </div>
  );
}

const inPixels = (area: Area) =>
  Object.fromEntries(Object.entries(area).map(([side, size]) => [side, `${size}px`]));
