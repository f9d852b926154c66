// A saved report: the widget's views, answered from frames that were computed ahead.
import { fromBase64, fromWire } from "../bytes";
import type { KernelState } from "../explorer";
import { mount } from "../mount";
import Plotly from "../plotly.mjs";
import type { Report, Request } from "../protocol";
import { Store } from "../store";
import { Transport } from "../transport";
import { nearestCard, Replay } from "./replay";

const report = fromWire<Report>(fromBase64(document.getElementById("report")?.textContent ?? ""));
const replay = new Replay(report);

function answer({ id, body }: Request) {
  if (body.type === "hover") {
    return transport.receiveReply({ id, answer: nearestCard(report, body), failure: null }, []);
  }
  replay.apply(body);
  explorer.receive(
    { ...replay.frame(), answers: { id, milliseconds: 0, revision: 0 } },
    replay.backdrop,
  );
}

const transport: Transport = new Transport((request) => setTimeout(() => answer(request)));
const explorer = mount(
  document.querySelector("main") as HTMLElement,
  {
    transport,
    plotly: Promise.resolve(Plotly),
    kernel: new Store<KernelState>("ready"),
    isLive: false,
  },
  new AbortController().signal,
);
explorer.receive(replay.frame(), replay.backdrop);
