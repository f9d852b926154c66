// The hidden widget that brings plotly.js. It loads while the kernel is still at work.
import type { Initialize } from "@anywidget/types";
import { type Carried, loadPlotly } from "./host/plotly";

const initialize: Initialize<Carried> = ({ model }) => {
  // Not awaited: anywidget gives up on a module that takes two seconds. A failure shows later.
  loadPlotly(model.get("source"), model.get("digest")).catch(() => undefined);
};

export default { initialize, render() {} };
