import { useLayoutEffect } from "preact/hooks";
import { useExplorer } from "../explorer";
import type { Backdrop, Frame } from "../protocol";
import { useStore } from "../store";
import { Header } from "./Header";
import { LowerPanel } from "./LowerPanel";
import { Notice } from "./Notice";
import { Page } from "./Page";
import { Tooltip } from "./Tooltip";

/** For when the last request was a question, which brings no frame. */
const RESUME_MS = 500;

export function App({ frame, backdrop }: { frame: Frame; backdrop: Backdrop }) {
  const { root, transport, kernel } = useExplorer();
  const kernelState = useStore(kernel);
  const state = frame.job && kernelState === "slow" ? "ready" : kernelState;
  useLayoutEffect(() => {
    const clearOnEscape = (event: KeyboardEvent) => {
      if (event.key === "Escape" && !event.defaultPrevented) transport.send({ type: "clear" });
    };
    root.addEventListener("keydown", clearOnEscape);
    return () => root.removeEventListener("keydown", clearOnEscape);
  }, [root, transport]);
  useLayoutEffect(() => {
    if (frame.is_partial) transport.send({ type: "complete" });
  }, [frame.is_partial, transport]);
  // Long work advances only while a page asks it to, a step whenever the line is free.
  useLayoutEffect(() => {
    if (!frame.job) return;
    const step = () => {
      const isFree = !transport.waiting.value && !transport.failure.value;
      if (isFree) transport.send({ type: "work", goes_on: true }, { key: "work" });
    };
    step();
    const timer = setInterval(step, RESUME_MS);
    return () => clearInterval(timer);
  }, [frame, transport]);

  return (
    <>
      <div class={`ee-app ee-kernel-${state}`} inert={state === "gone"}>
        <Header frame={frame} />
        <Page frame={frame} backdrop={backdrop} />
        <LowerPanel frame={frame} />
      </div>
      <Notice state={state} />
      <Tooltip />
    </>
  );
}
