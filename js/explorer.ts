import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Point } from "./protocol";
import type { Store } from "./store";
import type { Transport } from "./transport";

export type Plotly = Pick<typeof import("plotly.js"), "react" | "purge">;
export type KernelState = "ready" | "slow" | "gone";
export type Theme = "light" | "dark";

export interface Tip {
  /** The box, in client pixels, that the tip stands beside. */
  anchor: { left: number; right: number; top: number; bottom: number };
  title?: string;
  text?: string;
  details?: Array<[string, string]>;
}

/** What the views of one displayed explorer share. They never call each other. */
export interface Explorer {
  root: HTMLElement;
  transport: Transport;
  plotly: Promise<Plotly>;
  kernel: Store<KernelState>;
  /** False in a saved report, which offers only what needs no kernel. */
  isLive: boolean;
  theme: Store<Theme>;
  tip: Store<Tip | null>;
  /** The row under the pointer in the table, in the scatter's coordinates. */
  marked: Store<Point | null>;
  /** Keeps the explorer busy until a drawing is on screen. */
  track(drawing: Promise<unknown>): void;
}

export const ExplorerContext = createContext<Explorer | null>(null);

export const useExplorer = () => useContext(ExplorerContext) as Explorer;
