// The density of the rows, where they are too many for points.
import { inflate } from "../../bytes";
import type { Plot, Raster } from "../../protocol";
import { type Ink, type Rgb, SELECTED } from "./ink";

const populations = new WeakMap<Raster, Uint8Array>();

/** A pixel for each shade of each ink: the states', then the legend's. */
function swatches(ink: Ink, shades: number) {
  const pixel = (from: Rgb, shade: number, deepens: boolean) => {
    // Opacity carries the thin end of the scale, and a deeper colour the thick end.
    const depth = deepens ? Math.max(0, 1.6 * shade - 0.6) : 0;
    const rgb = from.map((channel, at) => (1 - depth) * channel + depth * (ink.dense[at] ?? 0));
    return [...rgb, 255 * Math.min(1, 0.42 + 1.1 * shade)];
  };
  const channels = [...ink.states, ...ink.legend].flatMap((from, at) =>
    Array.from({ length: shades + 1 }, (_, shade) => pixel(from, shade / shades, at === SELECTED)),
  );
  return new Uint32Array(Uint8ClampedArray.from(channels.flat()).buffer);
}

export function rasterImage(raster: Raster, plot: Plot, ink: Ink) {
  const { width, height, shades } = raster;
  const open = (text: string | null) => (text ? inflate(text, width * height) : null);
  const all = populations.get(raster) ?? inflate(raster.all);
  populations.set(raster, all);
  const [context, colours] = [open(plot.context), open(plot.colours)];
  const selected = open(plot.selected) ?? all;
  const [image, inks] = [new ImageData(width, height), swatches(ink, shades)];
  const pixels = new Uint32Array(image.data.buffer);
  for (let row = 0, cell = 0; row < height; row++) {
    for (let at = (height - 1 - row) * width; cell < (row + 1) * width; cell++, at++) {
      if (!all[cell]) continue;
      const style = selected[cell]
        ? SELECTED + (colours ? 1 + (colours[cell] as number) : 0)
        : Number(!!context?.[cell]);
      const shade = selected[cell] || context?.[cell] || (all[cell] as number);
      pixels[at] = inks[style * (shades + 1) + shade] as number;
    }
  }
  return image;
}
