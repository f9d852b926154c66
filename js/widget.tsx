// The only module that knows anywidget.
import type { AnyModel, Render } from "@anywidget/types";
import { render as draw } from "preact";
import { type Explorer, ExplorerContext, type Plotly } from "./explorer";
import { type KernelLink, watchKernel } from "./host/kernel";
import { keepKeys } from "./host/keys";
import { watchTheme } from "./host/theme";
import type { Backdrop, Bytes, Frame, Reply } from "./protocol";
import { Store } from "./store";
import { Transport } from "./transport";
import { App } from "./views/App";

interface Traits {
  _backdrop: Backdrop;
  _frame: Frame;
  _plotly: string;
}

/** What JupyterLab's widget manager and models offer beyond anywidget's types. Others may not. */
interface Manager {
  kernel?: { status: string; connectionStatus: string } | null;
}
type Carrier = AnyModel<{ source: string }> & { comm_live?: boolean };

/** Each explorer evaluates its own copy of this module, so the page holds the one plotly.js. */
function loadPlotly(carrier: Carrier, id: string): Promise<Plotly> {
  const page = globalThis as { errorExplorerPlotly?: Record<string, Promise<Plotly>> };
  page.errorExplorerPlotly ??= {};
  page.errorExplorerPlotly[id] ??= (async () => {
    const url = URL.createObjectURL(new Blob([carrier.get("source")], { type: "text/javascript" }));
    try {
      return (await import(url)).default;
    } finally {
      URL.revokeObjectURL(url);
    }
  })();
  return page.errorExplorerPlotly[id];
}

function linkTo(manager: Manager, carrier: Promise<Carrier>): () => KernelLink {
  let loaded: Carrier | undefined;
  carrier.then((model) => (loaded = model)).catch(() => undefined);
  return () => {
    const { kernel } = manager;
    if (loaded?.comm_live === false || kernel === null || kernel?.status === "dead") return "gone";
    return kernel?.status === "idle" && kernel.connectionStatus === "connected"
      ? "idle"
      : "unknown";
  };
}

const render: Render<Traits> = ({ model, el }) => {
  const life = new AbortController();
  const root = el.appendChild(document.createElement("div"));
  root.className = "errorexplorer";
  const carrierId = model.get("_plotly").replace("IPY_MODEL_", "");
  const carrier = model.widget_manager.get_model(carrierId) as Promise<Carrier>;
  const transport = new Transport((request) => model.send(request));

  let drawings = 0;
  let painted = model.get("_frame");
  let frameIsDue = false;
  const reportState = () => {
    const isDrawn = drawings === 0 && !frameIsDue;
    if (isDrawn) root.dataset.selectedRows = String(painted.selected_rows);
    root.setAttribute("aria-busy", String(!isDrawn || transport.waiting.value));
  };
  const explorer: Explorer = {
    root,
    transport,
    plotly: carrier.then((loaded) => loadPlotly(loaded, carrierId)),
    kernel: watchKernel(linkTo(model.widget_manager as Manager, carrier), transport, life.signal),
    theme: watchTheme(root, life.signal),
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
    painted = model.get("_frame");
    draw(
      <ExplorerContext.Provider value={explorer}>
        <App frame={painted} backdrop={model.get("_backdrop")} />
      </ExplorerContext.Provider>,
      root,
    );
    frameIsDue = false;
    reportState();
  };
  const onFrame = () => {
    frameIsDue = true;
    if (transport.receiveFrame(model.get("_frame").answers)) paint();
  };
  const onReply = (reply: Reply, buffers: Bytes[]) => {
    transport.receiveReply(reply, buffers);
    if (frameIsDue && reply.failure) paint();
  };

  transport.waiting.subscribe(reportState);
  model.on("change:_frame", onFrame);
  model.on("msg:custom", onReply);
  keepKeys(root);
  paint();
  return () => {
    life.abort();
    model.off("change:_frame", onFrame);
    model.off("msg:custom", onReply);
    draw(null, root);
    root.remove();
  };
};

export default { render };
