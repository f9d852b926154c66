// One displayed explorer, whatever answers its gestures: a kernel, or a saved report.
import { render } from "preact";
import { type Explorer, ExplorerContext } from "./explorer";
import { keepKeys } from "./host/keys";
import { watchTheme } from "./host/theme";
import type { Backdrop, Frame } from "./protocol";
import { Store } from "./store";
import { App } from "./views/App";

type Host = Pick<Explorer, "transport" | "plotly" | "kernel" | "isLive">;

export interface Mounted {
  /** Paints a frame, unless the end of its own drag is about to replace it. */
  receive(frame: Frame, backdrop: Backdrop): void;
  /** Paints the last frame received, if it was passed over. */
  catchUp(): void;
}

/** It leaves the page, with all its listeners and plots, when `life` ends. */
export function mount(parent: HTMLElement, host: Host, life: AbortSignal): Mounted {
  const { transport } = host;
  const root = parent.appendChild(document.createElement("div"));
  root.className = "errorexplorer";

  let drawings = 0;
  let due: [Frame, Backdrop] | null = null;
  let selectedRows = 0;
  const reportState = () => {
    const isDrawn = drawings === 0 && !due;
    if (isDrawn) root.dataset.selectedRows = String(selectedRows);
    const isBusy = String(!isDrawn || transport.waiting.value);
    if (root.ariaBusy !== isBusy) root.setAttribute("aria-busy", isBusy);
  };

  const explorer: Explorer = {
    ...host,
    root,
    theme: watchTheme(root, life),
    tip: new Store(null),
    marked: new Store(null),
    track(drawing) {
      drawings++;
      drawing
        .catch((error: Error) =>
          transport.failure.set({
            message: `A chart could not be drawn: ${error.message}`,
            traceback: error.stack ?? "",
          }),
        )
        .finally(() => {
          drawings--;
          reportState();
        });
    },
  };

  const paint = () => {
    if (!due || life.aborted) return;
    const [frame, backdrop] = due;
    render(
      <ExplorerContext.Provider value={explorer}>
        <App frame={frame} backdrop={backdrop} />
      </ExplorerContext.Provider>,
      root,
    );
    [due, selectedRows] = [null, frame.selected_rows];
    reportState();
  };

  transport.waiting.subscribe(reportState);
  keepKeys(root);
  life.addEventListener("abort", () => {
    render(null, root);
    root.remove();
  });

  return {
    receive(frame, backdrop) {
      due = [frame, backdrop];
      const drag = transport.receiveFrame(frame);
      if (drag === null) return paint();
      // Pointer events come first in a browser's frame, so a release spares this paint.
      requestAnimationFrame(() => transport.isEnding(drag) || paint());
    },
    catchUp: paint,
  };
}
