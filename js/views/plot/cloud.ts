// Paints the rows: a density raster where they are many, and points where they are few.
import { asBytes, inflate } from "../../bytes";
import type { Bytes, Plot, PlotBackdrop, Raster } from "../../protocol";

type Rgb = [number, number, number];

interface Ink {
  /** By a point's state: filtered out, outside this brush, selected. */
  states: [Rgb, Rgb, Rgb];
  dense: Rgb;
  legend: Rgb[];
}

const SELECTED = 2;
const POINT_RESOLUTION = 65_535;

const parseHex = (hex: string) =>
  [1, 3, 5].map((at) => Number.parseInt(hex.trim().slice(at, at + 2), 16)) as Rgb;

const tokens = new Map<string, Rgb>();

function readInk(canvas: HTMLCanvasElement, backdrop: PlotBackdrop, plot: Plot): Ink {
  // Once for each theme: reading a style makes the browser lay the page out first.
  const theme = canvas.closest<HTMLElement>("[data-theme]")?.dataset.theme;
  const token = (name: string) => {
    const rgb =
      tokens.get(`${theme} ${name}`) ??
      parseHex(getComputedStyle(canvas).getPropertyValue(`--ee-cloud-${name}`));
    if (canvas.isConnected) tokens.set(`${theme} ${name}`, rgb);
    return rgb;
  };
  // With no other view filtering, the rows outside the brush are the population.
  const isLayered = inflate(plot.point_states).includes(0) || plot.context;
  return {
    states: [token("behind"), token(isLayered ? "context" : "behind"), token("selected")],
    dense: token("dense"),
    legend: backdrop.legend.map(({ colour }) => parseHex(colour)),
  };
}

export function paintCloud(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  backdrop: PlotBackdrop,
  plot: Plot,
) {
  const context = canvas.getContext("2d");
  if (!context) return;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  context.scale(devicePixelRatio, devicePixelRatio);
  const ink = readInk(canvas, backdrop, plot);
  if (backdrop.raster)
    context.drawImage(rasterImage(backdrop.raster, plot, ink), 0, 0, width, height);
  paintPoints(context, width, height, backdrop, plot, ink);
}

function rasterImage(raster: Raster, plot: Plot, ink: Ink) {
  const { width, height, shades } = raster;
  const open = (bytes: Bytes | null) => bytes && inflate(bytes);
  const all = inflate(raster.all);
  const [context, colours] = [open(plot.context), open(plot.colours)];
  const selected = open(plot.selected) ?? all;
  const image = new ImageData(width, height);
  const pixels = image.data;

  for (let cell = 0; cell < all.length; cell++) {
    if (!all[cell]) continue;
    const state = selected[cell] ? SELECTED : context?.[cell] ? 1 : 0;
    const shade = ((state === SELECTED ? selected : state ? context : all)?.[cell] ?? 0) / shades;
    const named = state === SELECTED && colours ? ink.legend[colours[cell] ?? 0] : undefined;
    const from = named ?? ink.states[state];
    // Opacity carries the thin end of the scale, and a deeper colour the thick end.
    const depth = state === SELECTED && !named ? Math.max(0, 1.6 * shade - 0.6) : 0;
    const at = 4 * ((height - 1 - Math.floor(cell / width)) * width + (cell % width));
    for (let channel = 0; channel < 3; channel++) {
      pixels[at + channel] = (1 - depth) * (from[channel] ?? 0) + depth * (ink.dense[channel] ?? 0);
    }
    pixels[at + 3] = 255 * Math.min(1, 0.42 + 1.1 * shade);
  }
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}

function paintPoints(
  context: CanvasRenderingContext2D,
  width: number,
  height: number,
  backdrop: PlotBackdrop,
  plot: Plot,
  ink: Ink,
) {
  const places = new Uint16Array(asBytes(backdrop.points).slice().buffer);
  const states = inflate(plot.point_states);
  const colours = backdrop.point_colours && inflate(backdrop.point_colours);
  const crowding = backdrop.raster
    ? 1
    : Math.min(1, Math.log10(Math.max(states.length / 30, 1)) / 2.2);
  const radius = 4 - 2.6 * crowding;
  context.globalAlpha = 0.85 - 0.25 * crowding;
  const styles = [...ink.states, ...ink.legend].map((rgb) => `rgb(${rgb})`);

  let current = -1;
  for (let state = 0; state <= SELECTED; state++) {
    for (let point = 0; point < states.length; point++) {
      if (states[point] !== state) continue;
      const style =
        state === SELECTED && colours ? ink.states.length + (colours[point] ?? 0) : state;
      if (style !== current) context.fillStyle = styles[style] ?? "";
      current = style;
      const x = ((places[2 * point] ?? 0) / POINT_RESOLUTION) * width;
      const y = (1 - (places[2 * point + 1] ?? 0) / POINT_RESOLUTION) * height;
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    }
  }
}
