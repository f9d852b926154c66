import { build } from "esbuild";

const shared = {
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  outdir: "src/errorexplorer/static",
  logLevel: "warning",
};

await build({
  ...shared,
  entryPoints: [
    "js/widget.ts",
    "js/plotly_loader.ts",
    { in: "js/styles/index.css", out: "widget" },
    { in: "js/styles/report.css", out: "report" },
  ],
});
const withPlotly = {
  ...shared,
  // plotly.js expects Node's `global`, and would register with a page's AMD loader.
  define: { global: "globalThis", define: "undefined" },
  loader: { ".css": "empty" },
};

await build({ ...withPlotly, entryPoints: ["js/plotly.mjs"] });
await build({
  ...withPlotly,
  format: "iife",
  entryPoints: [{ in: "js/report/main.ts", out: "report" }],
});
