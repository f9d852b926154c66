import type { KernelState } from "../explorer";
import { Store } from "../store";
import type { Transport } from "../transport";

export type KernelLink = "idle" | "gone" | "unknown";

const POLL_MS = 250;
/** A shorter wait feels like part of the gesture. */
const SLOW_AFTER_MS = 600;
/** An idle kernel that has not answered by now never got the request. */
const LOST_AFTER_MS = 15_000;

export function watchKernel(link: () => KernelLink, transport: Transport, life: AbortSignal) {
  const state = new Store<KernelState>("ready");
  let idleFor = 0;
  const timer = setInterval(() => {
    const now = link();
    const silence = transport.silenceMs;
    idleFor = now === "idle" && silence > 0 ? Math.min(idleFor + POLL_MS, silence) : 0;
    if (now === "gone" || idleFor > LOST_AFTER_MS) transport.abandon();
    if (now === "gone") state.set("gone");
    else state.set(transport.waiting.value && silence > SLOW_AFTER_MS ? "slow" : "ready");
  }, POLL_MS);
  life.addEventListener("abort", () => clearInterval(timer));
  return state;
}
