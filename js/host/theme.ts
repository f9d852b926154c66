import type { Theme } from "../explorer";
import { Store } from "../store";

/** Hosts name their themes in many ways, but each gives its text a colour: pale text, dark page. */
function hostTheme(root: HTMLElement): Theme {
  const host = root.parentElement?.isConnected ? root.parentElement : document.body;
  const [red = 0, green = 0, blue = 0] = (getComputedStyle(host).color.match(/[\d.]+/g) ?? []).map(
    Number,
  );
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "dark" : "light";
}

export function watchTheme(root: HTMLElement, life: AbortSignal) {
  const theme = new Store<Theme>("light");
  const follow = () => {
    const now = hostTheme(root);
    if (root.dataset.theme !== now) root.dataset.theme = now;
    theme.set(now);
  };
  const attributes = new MutationObserver(follow);
  for (const element of [document.documentElement, document.body]) {
    attributes.observe(element, { attributes: true });
  }
  // The root gets its first size when the host attaches it.
  const attached = new ResizeObserver(follow);
  attached.observe(root);
  // A theme's style sheet may arrive after its name.
  const onLoad = ({ target }: Event) =>
    (target as HTMLLinkElement).rel === "stylesheet" && follow();
  document.addEventListener("load", onLoad, { capture: true, signal: life });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", follow, { signal: life });
  life.addEventListener("abort", () => {
    attributes.disconnect();
    attached.disconnect();
  });
  follow();
  return theme;
}
