/** A notebook reads "d d" as "delete this cell", so no key typed in the explorer may reach it. */
export function keepKeys(root: HTMLElement) {
  root.dataset.lmSuppressShortcuts = "true";
  // Focusable, so that a click on a chart brings Escape here.
  root.tabIndex = -1;
  for (const type of ["keydown", "keypress", "keyup"]) {
    root.addEventListener(type, (event) => event.stopPropagation());
  }
}

/** Arrow keys, Home and End move the focus among `items`. Returns the newly focused one. */
export function moveFocus(event: KeyboardEvent, items: HTMLElement[], axis: "across" | "down") {
  const at = items.indexOf(event.target as HTMLElement);
  const [back, on] = axis === "across" ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
  const places = { [back]: at - 1, [on]: at + 1, Home: 0, End: items.length - 1 };
  const place = places[event.key];
  if (place === undefined || at < 0) return undefined;
  event.preventDefault();
  items[place]?.focus();
  return items[place];
}
