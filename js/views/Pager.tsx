import type { Pager as PagerFrame } from "../protocol";
import { IconButton } from "./Icon";

interface Props {
  pager: PagerFrame;
  /** What is paged, in the plural. */
  of: string;
  onPage: (page: number) => void;
}

export function Pager({ pager: { page, pages, label }, of, onPage }: Props) {
  return (
    <div class="ee-pager">
      <span>{label}</span>
      <IconButton
        icon="previous"
        label={`Previous ${of}`}
        disabled={page === 0}
        onClick={() => onPage(page - 1)}
      />
      <IconButton
        icon="next"
        label={`Next ${of}`}
        disabled={page + 1 >= pages}
        onClick={() => onPage(page + 1)}
      />
    </div>
  );
}
