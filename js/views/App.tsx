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
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.key === "Escape" && !event.defaultPrevented) transport.send({ type: "clear" });
      const isTyping = (event.target as Element).matches(
        "input:not([type=checkbox], [type=range])",
      );
      if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey) && !isTyping) {
        event.preventDefault();
        transport.send({ type: "undo", again: event.shiftKey });
      }
    };
    root.addEventListener("keydown", onKeyDown);
    return () => root.removeEventListener("keydown", onKeyDown);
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
