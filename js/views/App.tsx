import { useLayoutEffect } from "preact/hooks";
import { useExplorer } from "../explorer";
import type { Backdrop, Frame } from "../protocol";
import { useStore } from "../store";
import { Deciles } from "./Deciles";
import { Header } from "./Header";
import { LowerPanel } from "./LowerPanel";
import { Notice } from "./Notice";
import { PlotPanel } from "./plot/PlotPanel";
import { Tooltip } from "./Tooltip";

export function App({ frame, backdrop }: { frame: Frame; backdrop: Backdrop }) {
  const { root, transport, kernel } = useExplorer();
  const state = useStore(kernel);
  useLayoutEffect(() => {
    const clearOnEscape = (event: KeyboardEvent) => {
      if (event.key === "Escape" && !event.defaultPrevented)
        transport.send({ type: "clear", view: null });
    };
    root.addEventListener("keydown", clearOnEscape);
    return () => root.removeEventListener("keydown", clearOnEscape);
  }, [root, transport]);
  useLayoutEffect(() => {
    if (frame.is_partial) transport.send({ type: "complete" });
  }, [frame.is_partial, transport]);

  return (
    <>
      <div class={`ee-app ee-kernel-${state}`} inert={state === "gone"}>
        <Header header={frame.header} />
        <div class="ee-explore">
          <PlotPanel view="scatter" frame={frame} backdrop={backdrop} />
          <Deciles deciles={frame.deciles} />
        </div>
        <LowerPanel frame={frame} />
      </div>
      <Notice />
      <Tooltip />
    </>
  );
}
