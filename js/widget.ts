// The explorer as a widget. Only this module and plotly_loader.ts know anywidget.
import type { AnyModel, Render } from "@anywidget/types";
import { areEqual, type Buffer, fromWire } from "./bytes";
import { type KernelLink, watchKernel } from "./host/kernel";
import { loadPlotly, type PlotlySource } from "./host/plotly";
import { mount } from "./mount";
import type { Backdrop, Frame, Reply } from "./protocol";
import { Transport } from "./transport";

interface Traits {
  _saved_backdrop: Buffer;
  _saved_frame: Buffer;
  _has_moved: boolean;
  _plotly: string;
  _revision_seen: number;
}

/** Its buffers are a frame and, if it has changed, the backdrop. */
interface Painting {
  is_painting: true;
}

/** So that the cells which read the selection run once for a drag, and not for each step. */
const AT_REST_MS = 250;

/** What JupyterLab's widget manager and models offer beyond anywidget's types. Others may not. */
interface Manager {
  kernel?: { status: string; connectionStatus: string } | null;
}
type PlotlyLoader = AnyModel<PlotlySource> & { comm_live?: boolean };

function linkTo(manager: Manager, loader: Promise<PlotlyLoader>): () => KernelLink {
  let loaded: PlotlyLoader | undefined;
  loader.then((model) => (loaded = model)).catch(() => undefined);
  return () => {
    const { kernel } = manager;
    if (loaded?.comm_live === false || kernel === null || kernel?.status === "dead") return "gone";
    return kernel?.status === "idle" && kernel.connectionStatus === "connected"
      ? "idle"
      : "unknown";
  };
}

async function plotlyFrom(loader: Promise<PlotlyLoader>, transport: Transport) {
  const loaded = await loader.catch(() => null);
  if (loaded) return loadPlotly(loaded.get("source"), loaded.get("digest"));
  const source = (await transport.ask<string>({ type: "plotly" }))?.answer;
  if (!source) throw new Error("plotly.js did not arrive. Run the cell again.");
  return loadPlotly(source, String(source.length));
}

const render: Render<Traits> = ({ model, el }) => {
  const life = new AbortController();
  const loaderId = model.get("_plotly").replace("IPY_MODEL_", "");
  const loader = (async () => (await model.widget_manager.get_model(loaderId)) as PlotlyLoader)();
  const transport = new Transport((request) => model.send(request));
  const link = linkTo((model.widget_manager ?? {}) as Manager, loader);
  const explorer = mount(
    el,
    {
      transport,
      plotly: plotlyFrom(loader, transport),
      kernel: watchKernel(link, transport, life.signal),
      isLive: true,
    },
    life.signal,
  );

  let resting: number | undefined;
  const acknowledge = (revision: number) => {
    clearTimeout(resting);
    resting = window.setTimeout(() => {
      if (life.signal.aborted || model.get("_revision_seen") === revision) return;
      model.set("_revision_seen", revision);
      model.save_changes();
    }, AT_REST_MS);
  };

  let backdrop: { from: Buffer; value: Backdrop } | null = null;
  const show = (frame: Frame, from = backdrop?.from) => {
    if (from && !(backdrop && (backdrop.from === from || areEqual(backdrop.from, from)))) {
      backdrop = { from, value: fromWire(from) };
    }
    if (backdrop) explorer.receive(frame, backdrop.value);
  };

  // The saved frame stands in until the kernel has sent its own, which may take a busy one a while.
  let isLive = false;
  const showSaved = () => {
    if (!isLive) show(fromWire(model.get("_saved_frame")), model.get("_saved_backdrop"));
  };
  // A host may tell of the frame before it has set the backdrop.
  const onSaved = () => queueMicrotask(showSaved);

  const onPainting = ([packed, newBackdrop]: Buffer[]) => {
    const frame = fromWire<Frame>(packed as Buffer);
    isLive ||= !!newBackdrop;
    if (isLive) show(frame, newBackdrop);
    else if (transport.receiveFrame(frame) === null) transport.askForScreen(true);
    if (frame.answers) acknowledge(frame.answers.revision);
  };
  const onMessage = (message: Reply | Painting, buffers: Buffer[]) => {
    if ("is_painting" in message) return onPainting(buffers);
    transport.receiveReply(message, buffers);
    if (message.failure) explorer.catchUp();
  };

  model.on("change:_saved_frame", onSaved);
  model.on("msg:custom", onMessage);
  showSaved();
  // A partial frame has asked already.
  if (!transport.waiting.value) transport.askForScreen(!model.get("_has_moved"));

  return () => {
    life.abort();
    model.off("change:_saved_frame", onSaved);
    model.off("msg:custom", onMessage);
  };
};

export default { render };
