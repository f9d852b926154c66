// The explorer as a widget. Only this module and carrier.ts know anywidget.
import type { AnyModel, Render } from "@anywidget/types";
import { type Buffer, fromWire } from "./bytes";
import { type KernelLink, watchKernel } from "./host/kernel";
import { type Carried, loadPlotly } from "./host/plotly";
import { mount } from "./mount";
import type { Backdrop, Frame, Reply } from "./protocol";
import { Transport } from "./transport";

interface Traits {
  _backdrop: Buffer;
  _frame: Buffer;
  _plotly: string;
  _revision_seen: number;
}

/** So that the cells which read the selection run once for a drag, and not for each step. */
const AT_REST_MS = 250;

/** What JupyterLab's widget manager and models offer beyond anywidget's types. Others may not. */
interface Manager {
  kernel?: { status: string; connectionStatus: string } | null;
}
type Carrier = AnyModel<Carried> & { comm_live?: boolean };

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

async function plotlyFrom(carrier: Promise<Carrier>, transport: Transport) {
  const loaded = await carrier.catch(() => null);
  if (loaded) return loadPlotly(loaded.get("source"), loaded.get("digest"));
  const source = (await transport.ask<string>({ type: "plotly" }))?.answer;
  if (!source) throw new Error("plotly.js did not arrive. Run the cell again.");
  return loadPlotly(source, String(source.length));
}

const render: Render<Traits> = ({ model, el }) => {
  const life = new AbortController();
  const carrierId = model.get("_plotly").replace("IPY_MODEL_", "");
  const carrier = (async () => (await model.widget_manager.get_model(carrierId)) as Carrier)();
  const transport = new Transport((request) => model.send(request));
  const link = linkTo((model.widget_manager ?? {}) as Manager, carrier);
  const explorer = mount(
    el,
    {
      transport,
      plotly: plotlyFrom(carrier, transport),
      kernel: watchKernel(link, transport, life.signal),
      isLive: true,
    },
    life.signal,
  );

  let resting: number | undefined;
  const acknowledge = (revision: number) => {
    clearTimeout(resting);
    resting = setTimeout(() => {
      if (life.signal.aborted || model.get("_revision_seen") === revision) return;
      model.set("_revision_seen", revision);
      model.save_changes();
    }, AT_REST_MS);
  };

  let backdrop: { from: Buffer; value: Backdrop } | null = null;
  const show = (frame: Frame) => {
    const from = model.get("_backdrop");
    if (backdrop?.from !== from) backdrop = { from, value: fromWire(from) };
    explorer.receive(frame, backdrop.value);
  };
  const onFrame = () => {
    const frame = fromWire<Frame>(model.get("_frame"));
    // A host may tell of the frame before it has set the backdrop.
    queueMicrotask(() => show(frame));
    if (frame.answers) acknowledge(frame.answers.revision);
  };
  const onReply = (reply: Reply, buffers: Buffer[]) => {
    transport.receiveReply(reply, buffers);
    if (reply.failure) explorer.catchUp();
  };

  model.on("change:_frame", onFrame);
  model.on("msg:custom", onReply);
  show(fromWire(model.get("_frame")));

  return () => {
    life.abort();
    model.off("change:_frame", onFrame);
    model.off("msg:custom", onReply);
  };
};

export default { render };
