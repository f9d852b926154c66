import type { Heading } from "../protocol";
import { Icon } from "./Icon";

export function SortHeading({ heading, onSort }: { heading: Heading; onSort: () => void }) {
  return (
    <th
      scope="col"
      class={heading.numeric ? "ee-number" : undefined}
      aria-sort={heading.sorted ?? undefined}
    >
      <button type="button" data-tip={heading.help ?? undefined} onClick={onSort}>
        <span {...clipped(heading.title)}>{heading.title}</span>
        {heading.sorted && <Icon name={heading.sorted} />}
      </button>
    </th>
  );
}

const LONG_CHARACTERS = 28;

/** Attributes that cut long text short and keep the whole of it for a hover. */
export function clipped(words: string | null | undefined) {
  return words && words.length > LONG_CHARACTERS ? { class: "ee-long", title: words } : undefined;
}
