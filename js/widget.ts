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
}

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

const render: Render<Traits> = ({ model, el }) => {
  const life = new AbortController();
  const carrierId = model.get("_plotly").replace("IPY_MODEL_", "");
  const carrier = model.widget_manager.get_model(carrierId) as Promise<Carrier>;
  const transport = new Transport((request) => model.send(request));
  const link = linkTo(model.widget_manager as Manager, carrier);
  const explorer = mount(
    el,
    {
      transport,
      plotly: carrier.then((loaded) => loadPlotly(loaded.get("source"), loaded.get("digest"))),
      kernel: watchKernel(link, transport, life.signal),
      isLive: true,
    },
    life.signal,
  );

  let backdrop: { from: Buffer; value: Backdrop } | null = null;
  const onFrame = () => {
    const from = model.get("_backdrop");
    if (backdrop?.from !== from) backdrop = { from, value: fromWire(from) };
    explorer.receive(fromWire<Frame>(model.get("_frame")), backdrop.value);
  };
  const onReply = (reply: Reply, buffers: Buffer[]) => {
    transport.receiveReply(reply, buffers);
    if (reply.failure) explorer.catchUp();
  };

  model.on("change:_frame", onFrame);
  model.on("msg:custom", onReply);
  onFrame();

  return () => {
    life.abort();
    model.off("change:_frame", onFrame);
    model.off("msg:custom", onReply);
  };
};

export default { render };
