import type { Plotly } from "../explorer";

export interface PlotlySource {
  source: string;
  digest: string;
}

/** Each explorer evaluates its own copy of this module, so the page holds the one plotly.js. */
export function loadPlotly(source: string, digest: string): Promise<Plotly> {
  const page = globalThis as { errorExplorerPlotly?: Record<string, Promise<Plotly>> };
  page.errorExplorerPlotly ??= {};
  page.errorExplorerPlotly[digest] ??= (async () => {
    const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    try {
      return await warmedUp((await import(url)).default);
    } finally {
      URL.revokeObjectURL(url);
    }
  })();
  return page.errorExplorerPlotly[digest];
}

/** The first drawing compiles most of the library, and is several times as slow as the next. */
async function warmedUp(plotly: Plotly) {
  const unseen = document.createElement("div");
  const axis = { title: { text: "x" }, automargin: true };
  const layout = { width: 200, height: 200, xaxis: axis, yaxis: { ...axis } };
  await plotly.react(unseen, [{ y: [0, 1], mode: "lines", fill: "toself" }], layout, {
    displayModeBar: false,
  });
  plotly.purge(unseen);
  return plotly;
}
