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
        <span>{heading.title}</span>
        {heading.sorted && <Icon name={heading.sorted} />}
      </button>
    </th>
  );
}
