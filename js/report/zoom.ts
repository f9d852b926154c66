// With no kernel to draw the rows again, a zoom magnifies what was saved.
import type { Layout } from "plotly.js";
import type { Backdrop, Plot, PlotBackdrop, Span, Zoom } from "../protocol";

/** By then one cell of the raster fills a tenth of the plot. */
const MOST_MAGNIFIED = 32;

function within([low, high]: Span, [least, greatest]: Span): Span {
  const whole = greatest - least;
  const width = Math.max(high - low, whole / MOST_MAGNIFIED);
  if (width >= whole) return [least, greatest];
  const start = Math.min(Math.max((low + high - width) / 2, least), greatest - width);
  return [start, start + width];
}

export function zoomedBackdrop(whole: Backdrop, { view, to }: Zoom): Backdrop {
  const plot = whole.plots[view];
  if (!plot || !to) return whole;
  const [x, y] = [within(to[0], plot.x), within(to[1], plot.y)];
  const zoomed = String([x, y]) !== String([plot.x, plot.y]);
  return { plots: { ...whole.plots, [view]: { ...plot, x, y, zoomed } } };
}

export function zoomedPlot(plot: Plot, behind: PlotBackdrop | undefined, isBanded: boolean[]) {
  if (!behind?.zoomed) return plot;
  const layout = plot.figure.layout as Layout;
  // A band keeps its name. On numbers, plotly.js finds ticks for the new range.
  const ticks = (at: number) => (isBanded[at] ? {} : { tickmode: "auto", nticks: 8 });
  const xaxis = { ...layout.xaxis, range: behind.x, ...ticks(0) };
  const yaxis = { ...layout.yaxis, range: behind.y, ...ticks(1) };
  return { ...plot, figure: { ...plot.figure, layout: { ...layout, xaxis, yaxis } } };
}
