// The hidden widget that brings plotly.js. It loads while the kernel is still at work.
import type { Initialize } from "@anywidget/types";
import { loadPlotly, type PlotlySource } from "./host/plotly";

const initialize: Initialize<PlotlySource> = ({ model }) => {
  // Not awaited: anywidget gives up on a module that takes two seconds. A failure shows later.
  loadPlotly(model.get("source"), model.get("digest")).catch(() => undefined);
};

export default { initialize, render() {} };
