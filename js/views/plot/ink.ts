import type { PlotBackdrop } from "../../protocol";

export type Rgb = [number, number, number];

export interface Ink {
  /** By a row's state: filtered out, outside this brush, selected. */
  states: [Rgb, Rgb, Rgb];
  dense: Rgb;
  legend: Rgb[];
}

export const SELECTED = 2;

const parseHex = (hex: string) =>
  [1, 3, 5].map((at) => Number.parseInt(hex.trim().slice(at, at + 2), 16)) as Rgb;

const tokens = new Map<string, Rgb>();

/** With no other view filtering, `isLayered` is false: the rows outside the brush are all rows. */
export function readInk(element: HTMLElement, backdrop: PlotBackdrop, isLayered: boolean): Ink {
  // Once for each theme: reading a style makes the browser lay the page out first.
  const theme = element.closest<HTMLElement>("[data-theme]")?.dataset.theme;
  const token = (name: string) => {
    const rgb =
      tokens.get(`${theme} ${name}`) ??
      parseHex(getComputedStyle(element).getPropertyValue(`--ee-cloud-${name}`));
    if (!Number.isNaN(rgb[0])) tokens.set(`${theme} ${name}`, rgb);
    return rgb;
  };
  return {
    states: [token("behind"), token(isLayered ? "context" : "behind"), token("selected")],
    dense: token("dense"),
    legend: backdrop.legend.map(({ colour }) => parseHex(colour)),
  };
}
