import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useExplorer } from "../explorer";
import { useStore } from "../store";

const GAP = 8;

/** The one tooltip. Any element with `data-tip` gets it, on hover and on keyboard focus. */
export function Tooltip() {
  const { root, tip: store } = useExplorer();
  const tip = useStore(store);
  const box = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const life = new AbortController();
    const owner = (event: Event) => (event.target as Element).closest<HTMLElement>("[data-tip]");
    const show = (event: Event) => {
      const element = owner(event);
      if (
        !element ||
        (event.type === "focusin" && !(event.target as Element).matches(":focus-visible"))
      )
        return;
      store.set({ anchor: element.getBoundingClientRect(), text: element.dataset.tip });
    };
    const hide = (event: Event) => owner(event) && store.set(null);
    for (const type of ["pointerover", "focusin"]) root.addEventListener(type, show, life);
    for (const type of ["pointerout", "focusout", "click"])
      root.addEventListener(type, hide, { capture: true, signal: life.signal });
    root.addEventListener("pointerleave", () => store.set(null), life);
    return () => life.abort();
  }, [root, store]);

  useLayoutEffect(() => {
    if (!tip || !box.current) return;
    const { anchor } = tip;
    const frame = root.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height, style } = box.current;
    const clamp = (value: number, most: number) => `${Math.max(4, Math.min(value, most - 4))}px`;
    const beside =
      anchor.right + GAP + width < frame.right ? anchor.right + GAP : anchor.left - GAP - width;
    const below =
      anchor.bottom + GAP + height < frame.bottom ? anchor.bottom + GAP : anchor.top - GAP - height;
    const [left, top] = tip.details
      ? [beside, anchor.top]
      : [(anchor.left + anchor.right - width) / 2, below];
    style.left = clamp(left - frame.left, frame.width - width);
    style.top = clamp(top - frame.top, frame.height - height);
  });

  if (!tip) return null;
  return (
    <div class={tip.details ? "ee-tip" : "ee-tip ee-help"} role="tooltip" ref={box}>
      {tip.title && <strong>{tip.title}</strong>}
      {tip.details && (
        <div class="ee-details">
          {tip.details.map(([name, value], at) => (
            <Fragment key={at}>
              <span class="ee-muted">{name}</span>
              <span>{value}</span>
            </Fragment>
          ))}
        </div>
      )}
      {tip.text && <p>{tip.text}</p>}
    </div>
  );
}
