// Rows as points, written straight into pixels, which costs less than thousands of canvas arcs.
import { fromBase64, inflate } from "../../bytes";
import type { PlotBackdrop } from "../../protocol";
import { type Ink, type Rgb, SELECTED } from "./ink";
import { drawnArea } from "./scale";

const POINT_RESOLUTION = 65_535;

/** `density` is the image's pixels for each of the page's. */
export function paintPoints(
  image: ImageData,
  density: number,
  backdrop: PlotBackdrop,
  states: Uint8Array,
  ink: Ink,
) {
  const places = new Uint16Array(fromBase64(backdrop.points).buffer);
  const colours = backdrop.point_colours ? inflate(backdrop.point_colours) : null;
  const crowding = backdrop.raster
    ? 1
    : Math.min(1, Math.log10(Math.max(states.length / 30, 1)) / 2.2);
  const [radius, opacity] = [(4 - 2.6 * crowding) * density, 0.85 - 0.25 * crowding];
  const { left, top, width, height } = drawnArea(backdrop, image.width, image.height);
  for (let state = 0; state <= SELECTED; state++) {
    for (let point = 0; point < states.length; point++) {
      if (states[point] !== state) continue;
      const named = state === SELECTED && colours ? ink.legend[colours[point] as number] : null;
      const x = left + ((places[2 * point] as number) / POINT_RESOLUTION) * width;
      const y = top + (1 - (places[2 * point + 1] as number) / POINT_RESOLUTION) * height;
      disc(image, x, y, radius, named ?? (ink.states[state] as Rgb), opacity);
    }
  }
}

function disc(image: ImageData, x: number, y: number, radius: number, rgb: Rgb, opacity: number) {
  const { data, width, height } = image;
  const [red, green, blue] = rgb;
  const left = Math.max(Math.floor(x - radius), 0);
  const right = Math.min(Math.ceil(x + radius), width);
  const bottom = Math.min(Math.ceil(y + radius), height);
  for (let row = Math.max(Math.floor(y - radius), 0); row < bottom; row++) {
    const down = row + 0.5 - y;
    for (let column = left; column < right; column++) {
      const across = column + 0.5 - x;
      const cover = radius + 0.5 - Math.sqrt(across * across + down * down);
      if (cover <= 0) continue;
      const at = 4 * (row * width + column);
      const over = cover < 1 ? opacity * cover : opacity;
      const alpha = over + ((data[at + 3] as number) / 255) * (1 - over);
      const own = over / alpha;
      data[at] = red * own + (data[at] as number) * (1 - own);
      data[at + 1] = green * own + (data[at + 1] as number) * (1 - own);
      data[at + 2] = blue * own + (data[at + 2] as number) * (1 - own);
      data[at + 3] = 255 * alpha;
    }
  }
}
